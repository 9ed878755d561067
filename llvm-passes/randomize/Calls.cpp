// Lowers the stack by a random amount around a call, so that the distance from one frame to the
// next depends on the call site. A call in a loop cycles through several amounts. Padding every
// call is slow, so by default only those that may enter a function with a buffer are padded.
// In a placed program the amounts are late-bound numbers.
#include "randomize/Numbers.h"
#include "randomize/Randomize.h"

#include "llvm/ADT/SCCIterator.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

namespace riffle {
namespace {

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
        const auto *named = dyn_cast<GlobalValue>(call.getCalledOperand());
        const auto *callee =
            dyn_cast<Function>(call.getCalledOperand()->stripPointerCastsAndAliases());
        if (!isWholeProgram && (callee == nullptr || callee->isDeclarationForLinker() ||
                                named == nullptr || named->isInterposable())) {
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

// What the call's arguments need, should they lie on the stack. Moving it by less would break them.
uint64_t stackAlignmentAt(const CallBase &call)
{
    Align most(stackAlignment);
    for (unsigned number = 0; number < call.arg_size(); number++) {
        Type *type = call.getArgOperand(number)->getType();
        if (call.isByValArgument(number)) {
            most = std::max(most, call.getParamAlign(number).valueOrOne());
        } else if (type->isSized()) {
            most = std::max(most, call.getDataLayout().getABITypeAlign(type));
        }
    }
    return most.value();
}

// Whether the stack can be raised again on each way out of the call.
bool hasKnownWaysOut(const CallBase &call)
{
    if (const auto *invoke = dyn_cast<InvokeInst>(&call)) {
        return invoke->getUnwindDest()->isLandingPad();
    }
    return isa<CallInst>(call) && !call.isMustTailCall();
}

std::vector<CallBase *> callsToPad(Function &function, const BufferedCallees &buffered,
                                   Statistics &statistics)
{
    std::vector<CallBase *> calls;
    bool canMove = canMoveStack(function);
    for (Instruction &instruction : instructions(function)) {
        auto *call = dyn_cast<CallBase>(&instruction);
        if (call == nullptr || call->isInlineAsm() ||
            call->getIntrinsicID() != Intrinsic::not_intrinsic) {
            continue;
        }
        if (!everyCallOption && !buffered.mayBeEnteredBy(*call)) {
            statistics["calls skipped, as they enter no frame with a buffer"]++;
        } else if (!canMove || !hasKnownWaysOut(*call) ||
                   call->hasFnAttr(Attribute::ReturnsTwice) ||
                   stackAlignmentAt(*call) > stackAlignment) {
            statistics["calls that can't be padded"]++;
        } else {
            calls.push_back(call);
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

// Makes one function's choices, or leaves them to the placer.
class Amounts {
public:
    Amounts(const Function &function, const Settings &settings, NumberTable &numbers)
        : random(settings.seed, "calls " + function.getName()), numbers(numbers),
          isLate(settings.isPlaced)
    {
    }

    // In bytes.
    Constant *single(LLVMContext &context)
    {
        if (isLate) {
            return numbers.add({PLACER_CALL, 0, 0, stackAlignment, amountMask + 1, 0}).symbol;
        }
        return ConstantInt::get(Type::getInt64Ty(context),
                                random.between(0, amountMask) * stackAlignment);
    }

    // A word of a cycle's amounts, repeated to fill it.
    Value *cycle(IRBuilder<> &builder)
    {
        unsigned cycleBits = cycleOption * amountBits;
        if (isLate) {
            Constant *symbol = numbers.add({PLACER_CYCLE, 0, 0, 0, 0, cycleBits}).symbol;
            auto *type = FunctionType::get(builder.getInt64Ty(), {symbol->getType()}, false);
            return builder.CreateCall(
                InlineAsm::get(type, "movabsq $1, $0", "=r,i", /*hasSideEffects=*/false), {symbol});
        }
        APInt amounts = APInt(longestCycle * amountBits, random.word()).trunc(cycleBits);
        return builder.getInt(APInt::getSplat(longestCycle * amountBits, amounts));
    }

private:
    Random random;
    NumberTable &numbers;
    bool isLate;
};

// A variable that holds the cycle's amounts.
AllocaInst *makeCycle(BasicBlock *beforeLoop, Amounts &amounts)
{
    IRBuilder<> builder(&beforeLoop->getParent()->getEntryBlock().front());
    AllocaInst *cycle = builder.CreateAlloca(builder.getInt64Ty(), nullptr, "paddings");
    builder.SetInsertPoint(beforeLoop->getTerminator());
    builder.CreateStore(amounts.cycle(builder), cycle);
    return cycle;
}

// In bytes.
Value *nextInCycle(CallBase *call, AllocaInst *cycle)
{
    IRBuilder<> builder(call);
    Value *amounts = builder.CreateLoad(builder.getInt64Ty(), cycle);
    amounts = builder.CreateIntrinsic(builder.getInt64Ty(), Intrinsic::fshr,
                                      {amounts, amounts, builder.getInt64(amountBits)});
    builder.CreateStore(amounts, cycle);
    return builder.CreateAnd(amounts, amountMask * stackAlignment);
}

// One instruction, where an alloca and its undoing take five and a register. The clobber makes
// code generation reach the frame through another register than rsp.
void moveStack(Instruction *before, StringRef mnemonic, Value *bytes)
{
    IRBuilder<> builder(before);
    auto *type = FunctionType::get(builder.getVoidTy(), {bytes->getType()}, false);
    StringRef constraints = isa<Constant>(bytes) ? "i,~{rsp},~{flags}" : "r,~{rsp},~{flags}";
    builder.CreateCall(InlineAsm::get(type, (mnemonic + " $0, %rsp").str(), constraints,
                                      /*hasSideEffects=*/true),
                       {bytes});
}

// Gives an invoke a block of its own on each way out.
void separateWaysOut(InvokeInst &invoke)
{
    for (BasicBlock *next : {invoke.getNormalDest(), invoke.getUnwindDest()}) {
        if (next->getSinglePredecessor() == nullptr) {
            SplitBlockPredecessors(next, {invoke.getParent()}, ".padded");
        }
    }
}

// The unwinder enters a landing pad with the stack as low as it was during the call.
void raiseStackAfter(CallBase *call, Value *bytes)
{
    if (isa<CallInst>(call)) {
        moveStack(call->getNextNode(), "addq", bytes);
        return;
    }
    for (BasicBlock *next : successors(call)) {
        moveStack(&*next->getFirstInsertionPt(), "addq", bytes);
    }
}

void padCallsOf(Function &function, ArrayRef<CallBase *> calls, Amounts amounts,
                Statistics &statistics)
{
    for (CallBase *call : calls) {
        if (auto *invoke = dyn_cast<InvokeInst>(call)) {
            separateWaysOut(*invoke);
        }
    }
    DenseSet<const BasicBlock *> inLoops = blocksInLoops(function);
    DominatorTree dominators(function);
    std::vector<AllocaInst *> cycles;

    for (CallBase *call : calls) {
        Value *bytes = nullptr;
        if (inLoops.contains(call->getParent())) {
            // A path that passes the loop by need not set its cycles up.
            const DomTreeNode *beforeLoop = dominators.getNode(call->getParent());
            while (inLoops.contains(beforeLoop->getBlock())) {
                beforeLoop = beforeLoop->getIDom();
            }
            cycles.push_back(makeCycle(beforeLoop->getBlock(), amounts));
            bytes = nextInCycle(call, cycles.back());
            statistics["calls in loops that cycle through paddings"]++;
        } else {
            bytes = amounts.single(function.getContext());
        }
        moveStack(call, "subq", bytes);
        raiseStackAfter(call, bytes);
        statistics["calls padded"]++;
    }
    PromoteMemToReg(cycles, dominators);
}

} // namespace

void padCalls(Module &module, const Settings &settings, Statistics &statistics)
{
    if (!isPowerOf2_32(cycleOption) || cycleOption > longestCycle) {
        module.getContext().emitError("-riffle-call-cycle must be 1, 2, 4, 8 or 16");
        return;
    }
    BufferedCallees buffered(module, settings.isPlaced);
    NumberTable numbers(module);
    for (Function &function : module) {
        std::vector<CallBase *> calls = callsToPad(function, buffered, statistics);
        if (!calls.empty()) {
            padCallsOf(function, calls, Amounts(function, settings, numbers), statistics);
        }
    }
}

} // namespace riffle
