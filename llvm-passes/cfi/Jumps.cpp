// Removes the indirect jumps within a function. The base of a jump table may be spilled to the
// stack, and its index may go unchecked, so a switch becomes comparisons. A computed goto becomes a
// switch, and the address of a label a small number.
#include "cfi/Cfi.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace riffle {
namespace {

using LabelNumbers = DenseMap<const BasicBlock *, ConstantInt *>;

LabelNumbers numberLabels(Function &function)
{
    LabelNumbers numbers;
    for (BasicBlock &block : function) {
        BlockAddress *address = BlockAddress::lookup(&block);
        bool isTarget = any_of(predecessors(&block), [](const BasicBlock *from) {
            return isa<IndirectBrInst>(from->getTerminator());
        });
        if (address != nullptr && isTarget) {
            auto *number =
                ConstantInt::get(Type::getInt64Ty(function.getContext()), numbers.size() + 1);
            numbers[&block] = number;
            address->replaceAllUsesWith(ConstantExpr::getIntToPtr(number, address->getType()));
            address->destroyConstant();
        }
    }
    return numbers;
}

BasicBlock *makeRefusal(Function &function, Value *label, const DebugLoc &location)
{
    IRBuilder<> builder(BasicBlock::Create(function.getContext(), "no_label", &function));
    DISubprogram *source = function.getSubprogram();
    // A call must have a location, and the jump that all computed gotos share has none.
    builder.SetCurrentDebugLocation(location || source == nullptr
                                        ? location.get()
                                        : DILocation::get(function.getContext(), 0, 0, source));
    if (Function *handler = function.getParent()->getFunction(badCallHandler)) {
        builder.CreateCall(handler, {label});
    } else {
        builder.CreateIntrinsic(builder.getVoidTy(), Intrinsic::trap, {});
    }
    builder.CreateUnreachable();
    return builder.GetInsertBlock();
}

void turnIntoSwitch(IndirectBrInst &jump, const LabelNumbers &numbers)
{
    IRBuilder<> builder(&jump);
    SwitchInst *choice = builder.CreateSwitch(
        builder.CreatePtrToInt(jump.getAddress(), builder.getInt64Ty()),
        makeRefusal(*jump.getFunction(), jump.getAddress(), jump.getDebugLoc()));
    DenseSet<const BasicBlock *> listed;
    for (BasicBlock *target : jump.successors()) {
        if (numbers.contains(target) && listed.insert(target).second) {
            choice->addCase(numbers.lookup(target), target);
        } else {
            target->removePredecessor(jump.getParent(), /*KeepOneInputPHIs=*/true);
        }
    }
    jump.eraseFromParent();
}

} // namespace

void removeIndirectJumps(Module &module)
{
    for (Function &function : module) {
        if (function.isDeclaration()) {
            continue;
        }
        function.addFnAttr("no-jump-tables", "true");
        LabelNumbers numbers = numberLabels(function);
        for (BasicBlock &block : function) {
            if (auto *jump = dyn_cast<IndirectBrInst>(block.getTerminator())) {
                turnIntoSwitch(*jump, numbers);
            }
        }
    }
}

} // namespace riffle
