// Lowers the stack once, at the top of main, which moves every later frame. Riffle's loaders give
// each stack a random base of its own, so a placed program needs none of this.
#include "randomize/Randomize.h"

#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace riffle {
namespace {

constexpr uint64_t maxBaseSteps = 4096; // of 16 bytes

} // namespace

void randomizeStackBase(Module &module, const Settings &settings, Statistics &statistics)
{
    Function *main = module.getFunction("main");
    if (settings.isPlaced || main == nullptr || main->isDeclaration()) {
        return;
    }
    Random random(settings.seed, "stack base");
    IRBuilder<> builder(module.getContext());
    lowerStack(&*main->getEntryBlock().getFirstInsertionPt(),
               builder.getInt64(random.between(1, maxBaseSteps)));
    statistics["stack bases moved"]++;
}

} // namespace riffle
