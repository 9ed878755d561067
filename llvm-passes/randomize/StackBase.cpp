// Lowers the stack once, at the top of main, which moves every later frame. Riffle's loaders give
// each stack a random base of its own, so a placed program needs none of this.
#include "randomize/Randomize.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace riffle {
namespace {

constexpr uint64_t maxBaseSteps = 4096; // of the stack's alignment

uint64_t stepFor(const Function &function)
{
    uint64_t step = stackAlignment;
    for (const Instruction &instruction : instructions(function)) {
        if (const auto *call = dyn_cast<CallBase>(&instruction)) {
            step = std::max(step, stackAlignmentAt(*call));
        }
    }
    return step;
}

void lowerStack(Instruction *before, uint64_t steps)
{
    IRBuilder<> builder(before);
    Type *step = ArrayType::get(builder.getInt8Ty(), stepFor(*before->getFunction()));
    AllocaInst *padding = builder.CreateAlloca(step, builder.getInt64(steps), "padding");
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
