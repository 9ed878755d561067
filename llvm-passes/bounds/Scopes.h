// Where each bounded local of a function opens and closes.
#ifndef RIFFLE_BOUNDS_SCOPES_H
#define RIFFLE_BOUNDS_SCOPES_H

#include "llvm/IR/Instructions.h"

namespace riffle {

// Each list has the instructions before which that happens.
struct Scope {
    llvm::AllocaInst *local;
    llvm::Instruction *located; // where its address is worked out: before every use
    llvm::SmallVector<llvm::Instruction *> opened;
    llvm::SmallVector<llvm::Instruction *> closed;
};

// `entry` follows the function's fixed allocas. The lifetime markers of a local that must last for
// the whole function are left with a poison operand, for the caller to erase.
std::vector<Scope> findScopes(llvm::ArrayRef<llvm::AllocaInst *> locals, llvm::Instruction *entry);

// Before each return, or before the tail call that ends in one.
llvm::SmallVector<llvm::Instruction *> findExits(llvm::Function &function);

} // namespace riffle

#endif
