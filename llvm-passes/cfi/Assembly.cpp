// Adds to a function's machine code. LLVM installs no header of x86's instructions, so they are
// written as text, and known by their names.
#include "cfi/Cfi.h"

#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"

using namespace llvm;

namespace riffle {
namespace {

const MCInstrDesc &assemblyOpcode(const MachineFunction &function)
{
    return function.getSubtarget().getInstrInfo()->get(TargetOpcode::INLINEASM);
}

void addText(const MachineInstrBuilder &builder, const Twine &text)
{
    std::string escaped;
    for (char character : text.str()) {
        escaped.append(character == '$' ? 2 : 1, character);
    }
    builder.addExternalSymbol(builder->getMF()->createExternalSymbolName(escaped))
        .addImm(InlineAsm::Extra_HasSideEffects);
}

void addAssembly(MachineBasicBlock &block, MachineBasicBlock::iterator place,
                 const DebugLoc &location, const Twine &text)
{
    addText(BuildMI(block, place, location, assemblyOpcode(*block.getParent())), text);
}

} // namespace

// A debugger takes it for a part of the prologue.
void prependAssembly(MachineBasicBlock &block, const Twine &text)
{
    addAssembly(block, block.begin(), DebugLoc(), text);
    block.front().setFlag(MachineInstr::FrameSetup);
}

void insertAssembly(MachineInstr &before, const Twine &text)
{
    addAssembly(*before.getParent(), before.getIterator(), before.getDebugLoc(), text);
}

void appendAssembly(MachineInstr &after, const Twine &text)
{
    addAssembly(*after.getParent(), std::next(after.getIterator()), after.getDebugLoc(), text);
}

void turnIntoAssembly(MachineInstr &instruction, const Twine &text)
{
    while (instruction.getNumOperands() != 0) {
        instruction.removeOperand(instruction.getNumOperands() - 1);
    }
    instruction.setDesc(assemblyOpcode(*instruction.getMF()));
    addText(MachineInstrBuilder(*instruction.getMF(), instruction), text);
}

std::string callOrTrap(const MachineFunction &function, StringRef handler)
{
    bool isDefined = function.getFunction().getParent()->getFunction(handler) != nullptr;
    return isDefined ? ("call " + handler).str() : "ud2";
}

StringRef opcodeName(const MachineInstr &instruction)
{
    return instruction.getMF()->getSubtarget().getInstrInfo()->getName(instruction.getOpcode());
}

} // namespace riffle
