// The shadow stack. A function copies its return address from (%rsp) to %gs:(%rsp), and compares
// the two before it returns or makes a tail call. The base of GS is the secret distance from a
// stack to its shadow. So the shadow has no pointer of its own, and longjmp, exceptions, signals
// and threads need no care.
#include "cfi/Cfi.h"

#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetLowering.h"
#include "llvm/CodeGen/TargetRegisterInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace riffle {
namespace {

using Blocks = df_iterator_default_set<MachineBasicBlock *>;

// In the order of their encodings, in which a condition and its opposite differ in the lowest bit.
constexpr std::array<StringLiteral, 16> conditions = {"o", "no", "b", "ae", "e", "ne", "be", "a",
                                                      "s", "ns", "p", "np", "l", "ge", "le", "g"};
constexpr uint64_t frameMarkMask = 0x7fffffff;

bool leavesScratchRegister(const Function &function)
{
    return !function.hasFnAttribute("no_caller_saved_registers") &&
           is_contained({CallingConv::C, CallingConv::Fast, CallingConv::PreserveMost,
                         CallingConv::PreserveAll, CallingConv::X86_64_SysV, CallingConv::Win64},
                        function.getCallingConv());
}

bool mayWriteMemory(const MachineInstr &instruction)
{
    if (instruction.isReturn() || instruction.isMetaInstruction() ||
        opcodeName(instruction).starts_with("PUSH")) {
        return false;
    }
    return instruction.mayStore() || instruction.isCall() || instruction.isInlineAsm();
}

bool writesMemory(const MachineBasicBlock &block)
{
    return any_of(block, mayWriteMemory);
}

Blocks reachedFrom(MachineBasicBlock *start)
{
    Blocks blocks;
    for ([[maybe_unused]] MachineBasicBlock *block : depth_first_ext(start, blocks)) {
    }
    return blocks;
}

// Code that comes before the frame is set up may have left a value in r11.
bool needsScratchRegister(const MachineBasicBlock &block)
{
    const TargetRegisterInfo *registers = block.getParent()->getSubtarget().getRegisterInfo();
    return any_of(block.liveins(), [&](const auto &live) {
        return StringRef(registers->getName(live.PhysReg)).starts_with("R11");
    });
}

// Where the frame is set up, if the paths that pass it by write nothing and never join the others.
// Those paths then need no check.
MachineBasicBlock *latestPlaceToSave(MachineFunction &function)
{
    auto prologue = find_if(function, [](const MachineBasicBlock &block) {
        return any_of(block, [](const auto &it) { return it.getFlag(MachineInstr::FrameSetup); });
    });
    if (prologue == function.end() || needsScratchRegister(*prologue)) {
        return &function.front();
    }
    Blocks framed = reachedFrom(&*prologue);
    for (MachineBasicBlock &block : function) {
        bool isFramed = framed.contains(&block);
        bool crosses = any_of(block.successors(), [&](MachineBasicBlock *next) {
            return next == &*prologue ? isFramed : framed.contains(next) != isFramed;
        });
        if (crosses || (!isFramed && writesMemory(block))) {
            return &function.front();
        }
    }
    return &*prologue;
}

// Whether rsp is restored from a register, which a callee may have saved on the stack. Whoever
// changes that could make this function return through another one's frame.
bool recomputesStackPointer(const MachineFunction &function)
{
    const TargetSubtargetInfo &target = function.getSubtarget();
    Register pointer = target.getTargetLowering()->getStackPointerRegisterToSaveRestore();
    auto addsRegister = [&](const MachineInstr &instruction) {
        return instruction.isInlineAsm() &&
               instruction.modifiesRegister(pointer, target.getRegisterInfo()) &&
               any_of(instruction.operands(), [](auto &it) { return it.isReg() && it.isUse(); });
    };
    return function.getFrameInfo().hasVarSizedObjects() ||
           target.getRegisterInfo()->hasStackRealignment(function) ||
           any_of(function, [&](const auto &block) { return any_of(block, addsRegister); });
}

// Such a function marks its frame in the shadow for as long as it runs. Zero for any other.
uint64_t frameMarkOf(const MachineFunction &function)
{
    return recomputesStackPointer(function) ? (xxh3_64bits(function.getName()) & frameMarkMask) | 1
                                            : 0;
}

// A tail call may have its target in r11, but never in r10.
StringRef scratchAt(const MachineInstr &exit)
{
    const TargetRegisterInfo *registers = exit.getMF()->getSubtarget().getRegisterInfo();
    bool usesR11 = any_of(exit.explicit_operands(), [&](const MachineOperand &operand) {
        return operand.isReg() && StringRef(registers->getName(operand.getReg())) == "R11";
    });
    return usesR11 ? "r10" : "r11";
}

struct Guard {
    uint64_t frameMark;

    // A program's code may move between any two instructions. The move rewrites a return address
    // and its shadow, but not a copy in a register, so then the guard starts over.
    bool mayBeInterrupted;
};

std::string saving(const Guard &guard)
{
    std::string text = "7705: movq (%rsp), %r11\nmovq %r11, %gs:(%rsp)\n";
    if (guard.mayBeInterrupted) {
        text += "cmpq %r11, (%rsp)\njne 7705b\n";
    }
    if (guard.frameMark != 0) {
        text += formatv("movq ${0}, %gs:-8(%rsp)\n", guard.frameMark);
    }
    return text;
}

std::string comparison(const MachineInstr &exit, const Guard &guard)
{
    std::string failure = callOrTrap(*exit.getMF(), badReturnHandler);
    StringRef scratch = scratchAt(exit);
    std::string text;
    if (guard.frameMark != 0) {
        text = formatv("cmpq ${0}, %gs:-8(%rsp)\nje 7703f\n{1}\n7703: movq $0, %gs:-8(%rsp)\n",
                       guard.frameMark, failure);
    }
    text += formatv("7705: movq %gs:(%rsp), %{0}\ncmpq %{0}, (%rsp)\nje 7703f\n", scratch);
    if (guard.mayBeInterrupted) {
        text += formatv("cmpq %{0}, %gs:(%rsp)\njne 7705b\n", scratch);
    }
    return text + failure + "\n7703:";
}

// The check changes the flags, so `jCC callee` becomes a jump over the check and a plain `jmp`.
void makeUnconditional(MachineInstr &exit)
{
    const TargetInstrInfo *opcodes = exit.getMF()->getSubtarget().getInstrInfo();
    unsigned plain = exit.getOpcode();
    while (opcodes->getName(plain) != "TAILJMPd64") {
        plain--; // they are sorted by name
    }
    insertAssembly(exit, "j" + conditions[exit.getOperand(1).getImm() ^ 1] + " 7704f");
    appendAssembly(exit, "7704:");
    exit.removeOperand(1);
    exit.setDesc(opcodes->get(plain));
}

void checkExit(MachineInstr &exit, const Guard &guard)
{
    if (opcodeName(exit) == "TAILJMPd64_CC") {
        makeUnconditional(exit);
    }
    // The check of a tail call's pointer stays next to the jump.
    MachineInstr *previous = exit.getPrevNode();
    bool isChecked = previous != nullptr && opcodeName(*previous) == "KCFI_CHECK";
    insertAssembly(isChecked ? *previous : exit, comparison(exit, guard));
}

} // namespace

void checkReturns(MachineFunction &function, bool hasOneThread)
{
    const Function &source = function.getFunction();
    // With one thread, a return address can only change if the function itself writes or calls.
    if (source.hasFnAttribute(Attribute::Naked) ||
        (hasOneThread && none_of(function, writesMemory))) {
        return;
    }
    if (!leavesScratchRegister(source)) {
        source.getContext().emitError("'" + source.getName() + "' can't have a shadow stack: " +
                                      "its calling convention leaves no register for the check");
        return;
    }
    MachineBasicBlock *start = hasOneThread ? latestPlaceToSave(function) : &function.front();
    Blocks guarded = reachedFrom(start);
    std::vector<MachineInstr *> exits;
    for (MachineBasicBlock &block : function) {
        for (MachineInstr &instruction : block) {
            if (instruction.isReturn() && (start->isEntryBlock() || guarded.contains(&block))) {
                exits.push_back(&instruction);
            }
        }
    }
    Guard guard{frameMarkOf(function), /*mayBeInterrupted=*/!hasOneThread};
    for (MachineInstr *exit : exits) {
        checkExit(*exit, guard);
    }
    if (!exits.empty()) {
        prependAssembly(*start, saving(guard));
    }
}

} // namespace riffle
