// Lowers the stack by a random amount around a call, so that the distance from one frame to the
// next depends on the call site. A call in a loop cycles through several amounts. Padding every
// call is slow, so by default only those that may enter a function with a buffer are padded.
#include "randomize/Randomize.h"

#include "llvm/ADT/SCCIterator.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

namespace riffle {
namespace {

constexpr uint64_t stackAlignment = 16;

// An amount is 0 to 15 steps of the stack's alignment, so a cycle of 16 fits in one register.
constexpr unsigned amountBits = 4;
constexpr uint64_t amountMask = (1U << amountBits) - 1;
constexpr unsigned longestCycle = 64 / amountBits;

cl::opt<bool> everyCallOption("riffle-pad-every-call",
                              cl::desc("Pad calls that lead to no buffer too"));
cl::opt<unsigned>
    cycleOption("riffle-call-cycle", cl::init(longestCycle),
                cl::desc("How many paddings a loop cycles through: 1, 2, 4, 8 or 16"));

bool hasBufferInFrame(const Function &function)
{
    return any_of(instructions(function), [](const Instruction &instruction) {
        const auto *local = dyn_cast<AllocaInst>(&instruction);
        return local != nullptr && contentsOf(local) == Contents::Buffer;
    });
}

class BufferedCallees {
public:
    BufferedCallees(const Module &module, bool isWholeProgram) : isWholeProgram(isWholeProgram)
    {
        for (const Function &function : module) {
            if (!hasBufferInFrame(function)) {
                continue;
            }
            functions.insert(&function);
            if (function.hasAddressTaken()) {
                indirectTypes.insert(function.getFunctionType());
            }
        }
    }

    bool mayBeEnteredBy(const CallBase &call) const
    {
        const auto *callee = dyn_cast<Function>(call.getCalledOperand());
        if (!isWholeProgram && (callee == nullptr || callee->isDeclaration())) {
            return true;
        }
        return callee == nullptr ? indirectTypes.contains(call.getFunctionType())
                                 : functions.contains(callee);
    }

private:
    bool isWholeProgram;
    DenseSet<const Function *> functions;
    DenseSet<const FunctionType *> indirectTypes;
};

// With a moving stack pointer, a realigned frame needs rbx, which inline assembly may claim too.
bool canMoveStack(const Function &function)
{
    bool isRealigned = false;
    bool hasAssembly = false;
    for (const Instruction &instruction : instructions(function)) {
        if (const auto *local = dyn_cast<AllocaInst>(&instruction)) {
            isRealigned |= local->getAlign() > stackAlignment;
        } else if (const auto *call = dyn_cast<CallBase>(&instruction)) {
            hasAssembly |= call->isInlineAsm();
        }
    }
    return !(isRealigned && hasAssembly) && !function.hasFnAttribute(Attribute::Naked);
}

std::vector<CallInst *> callsToPad(Function &function, const BufferedCallees &buffered,
                                   Statistics &statistics)
{
    std::vector<CallInst *> calls;
    bool canMove = canMoveStack(function);
    for (Instruction &instruction : instructions(function)) {
        auto *call = dyn_cast<CallBase>(&instruction);
        if (call == nullptr || call->isInlineAsm() ||
            call->getIntrinsicID() != Intrinsic::not_intrinsic) {
            continue;
        }
        if (!everyCallOption && !buffered.mayBeEnteredBy(*call)) {
            statistics["calls skipped, as they enter no frame with a buffer"]++;
        } else if (!canMove || !isa<CallInst>(call) || call->isMustTailCall() ||
                   call->hasFnAttr(Attribute::ReturnsTwice)) {
            statistics["calls that can't be padded"]++;
        } else {
            calls.push_back(cast<CallInst>(call));
        }
    }
    return calls;
}

DenseSet<const BasicBlock *> blocksInLoops(Function &function)
{
    DenseSet<const BasicBlock *> blocks;
    for (auto component = scc_begin(&function); !component.isAtEnd(); ++component) {
        if (component.hasCycle()) {
            blocks.insert(component->begin(), component->end());
        }
    }
    return blocks;
}

// A variable that holds the cycle's amounts, repeated to fill it.
AllocaInst *makeCycle(Function &function, Random &random)
{
    unsigned cycleBits = cycleOption * amountBits;
    APInt amounts = APInt(longestCycle * amountBits, random.word()).trunc(cycleBits);
    IRBuilder<> builder(&function.getEntryBlock().front());
    AllocaInst *cycle = builder.CreateAlloca(builder.getInt64Ty(), nullptr, "paddings");
    builder.CreateStore(builder.getInt(APInt::getSplat(longestCycle * amountBits, amounts)), cycle);
    return cycle;
}

Value *nextInCycle(IRBuilder<> &builder, AllocaInst *cycle)
{
    Value *amounts = builder.CreateLoad(builder.getInt64Ty(), cycle);
    builder.CreateStore(builder.CreateIntrinsic(builder.getInt64Ty(), Intrinsic::fshr,
                                                {amounts, amounts, builder.getInt64(amountBits)}),
                        cycle);
    return builder.CreateAnd(amounts, amountMask);
}

void padCallsOf(Function &function, ArrayRef<CallInst *> calls, const Settings &settings,
                Statistics &statistics)
{
    Random random(settings.seed, "calls " + function.getName());
    DenseSet<const BasicBlock *> inLoops = blocksInLoops(function);
    std::vector<AllocaInst *> cycles;

    for (CallInst *call : calls) {
        IRBuilder<> builder(call);
        Value *steps = builder.getInt64(random.between(0, amountMask));
        if (inLoops.contains(call->getParent())) {
            cycles.push_back(makeCycle(function, random));
            steps = nextInCycle(builder, cycles.back());
            statistics["calls in loops that cycle through paddings"]++;
        }
        Value *saved = builder.CreateStackSave();
        lowerStack(call, steps);
        builder.SetInsertPoint(call->getNextNode());
        builder.CreateStackRestore(saved);
        statistics["calls padded"]++;
    }
    DominatorTree dominators(function);
    PromoteMemToReg(cycles, dominators);
}

} // namespace

void lowerStack(Instruction *before, Value *steps)
{
    IRBuilder<> builder(before);
    AllocaInst *padding =
        builder.CreateAlloca(ArrayType::get(builder.getInt8Ty(), stackAlignment), steps, "padding");
    padding->setAlignment(Align(stackAlignment));
    // Without this mark, an alloca in the entry block would become part of the frame.
    padding->setUsedWithInAlloca(true);
    // Without a use, it would be deleted.
    auto *useType = FunctionType::get(builder.getVoidTy(), {padding->getType()}, false);
    builder.CreateCall(InlineAsm::get(useType, "", "r", /*hasSideEffects=*/true), {padding});
}

void padCalls(Module &module, const Settings &settings, Statistics &statistics)
{
    if (!isPowerOf2_32(cycleOption) || cycleOption > longestCycle) {
        module.getContext().emitError("-riffle-call-cycle must be 1, 2, 4, 8 or 16");
        return;
    }
    BufferedCallees buffered(module, settings.isPlaced);
    for (Function &function : module) {
        std::vector<CallInst *> calls = callsToPad(function, buffered, statistics);
        if (!calls.empty()) {
            padCallsOf(function, calls, settings, statistics);
        }
    }
}

} // namespace riffle
