// Before an indirect call, looks the pointer up in the table of the call's type. The code generator
// has left a KCFI_CHECK there, which names the pointer's register and may change r10 and r11.
#include "cfi/Cfi.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/TargetRegisterInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/Support/FormatVariadic.h"

#include <riffle/call_targets.h>

using namespace llvm;

namespace riffle {
namespace {

constexpr unsigned hashBits = 32;

// A null pointer matches an empty bucket, and so faults as it would without the check.
constexpr const char *search = R"(imull ${0}, %{1}, %{3}d
shrl ${4}, %{3}d
shll $3, %{3}d
addq {5}(%rip), %{3}
7701: cmpq (%{3}), %{2}
je 7702f
addq $8, %{3}
cmpq $0, -8(%{3})
jne 7701b
movq %{2}, %rdi
{6}
7702:)";

std::string lowHalfOf(const std::string &name)
{
    return isDigit(name[1]) ? name + "d" : "e" + name.substr(1);
}

void writeSearch(MachineInstr &check)
{
    const MachineFunction &function = *check.getMF();
    const TargetRegisterInfo *registers = function.getSubtarget().getRegisterInfo();
    std::string pointer = StringRef(registers->getName(check.getOperand(0).getReg())).lower();
    std::string table = tableName(check.getOperand(1).getImm());
    unsigned bits = bucketBitsOf(*function.getFunction().getParent()->getNamedGlobal(table));

    turnIntoAssembly(check, formatv(search, CALL_TARGETS_MULTIPLIER, lowHalfOf(pointer), pointer,
                                    pointer == "r10" ? "r11" : "r10", hashBits - bits, table,
                                    callOrTrap(function, badCallHandler))
                                .str());
}

} // namespace

void checkCalls(MachineFunction &function)
{
    for (MachineBasicBlock &block : function) {
        for (MachineInstr &instruction : block) {
            if (opcodeName(instruction) == "KCFI_CHECK") {
                writeSearch(instruction);
            }
        }
    }
}

} // namespace riffle
