// Lowers the stack once, at the top of main, which moves every later frame. Riffle's loaders give
// each stack a random base of its own, so a placed program needs none of this.
#include "randomize/Randomize.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"

using namespace llvm;

namespace riffle {
namespace {

constexpr uint64_t maxBaseSteps = 4096; // of the stack's alignment

void lowerStack(Instruction *before, uint64_t steps)
{
    IRBuilder<> builder(before);
    AllocaInst *padding = builder.CreateAlloca(ArrayType::get(builder.getInt8Ty(), stackAlignment),
                                               builder.getInt64(steps), "padding");
    padding->setAlignment(Align(stackAlignment));
    // Without this mark, an alloca in the entry block would become part of the frame.
    padding->setUsedWithInAlloca(true);
    // Without a use, it would be deleted.
    auto *useType = FunctionType::get(builder.getVoidTy(), {padding->getType()}, false);
    builder.CreateCall(InlineAsm::get(useType, "", "r", /*hasSideEffects=*/true), {padding});
}

} // namespace

void randomizeStackBase(Module &module, const Settings &settings, Statistics &statistics)
{
    Function *main = module.getFunction("main");
    if (settings.isPlaced || main == nullptr || main->isDeclaration()) {
        return;
    }
    Random random(settings.seed, "stack base");
    lowerStack(&*main->getEntryBlock().getFirstInsertionPt(), random.between(1, maxBaseSteps));
    statistics["stack bases moved"]++;
}

} // namespace riffle
