// The instructions that find, open and close a bounded local. Each method puts them before an
// instruction, whose block it may split.
#ifndef RIFFLE_BOUNDS_LOCAL_CODE_H
#define RIFFLE_BOUNDS_LOCAL_CODE_H

#include "llvm/IR/IRBuilder.h"

namespace riffle {

// On a stack that has no locals behind it, a local stays in its frame. Its `lines` are then odd,
// which makes both instructions do nothing.
struct Place {
    llvm::Value *lines;
    llvm::Value *pointer;
};

Place locateLocal(llvm::Instruction *before, llvm::Value *inFrame);

// With a canary, a CPU that lacks the bounds-MMU still notices a write just past either end.
enum class Canary : uint8_t {
    None,
    Checked
};

void openLocal(llvm::Instruction *before, Place place, llvm::Value *size, llvm::Constant *name,
               Canary canary);
void closeLocal(llvm::Instruction *before, Place place, llvm::Value *size, Canary canary);

// Closes whatever lies between the stack pointer and an earlier value of it.
void closeUpTo(llvm::Instruction *before, llvm::Value *stackPointer);

// Has a debugger look for the local where it lives.
void redirectDebugger(llvm::AllocaInst &local);

} // namespace riffle

#endif
