// Gives locals and globals exact bounds, by putting them where the MMU can tell their bytes from
// all others. No access gains a check. <riffle/tags.h> has the formats, and docs/buffers.md the
// design.
#ifndef RIFFLE_BOUNDS_BOUNDS_H
#define RIFFLE_BOUNDS_BOUNDS_H

#include "llvm/ADT/MapVector.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PassManager.h"

namespace riffle {

using BoundsCounts = llvm::MapVector<llvm::StringRef, uint64_t>;

// Both run after all optimization, and leave alone what they have done before. The first comes
// before any pass that merges locals, and the second after any that orders globals.
void boundLocals(llvm::Module &module, llvm::ModuleAnalysisManager &analyses, BoundsCounts &counts);
void boundGlobals(llvm::Module &module, bool isPlaced, BoundsCounts &counts);

// Keeps code generation from reading more bytes than a load names.
void keepLoadsExact(llvm::Module &module);

// Whether the object's address is used only to reach fixed places inside it, or to be compared.
bool staysInPlace(const llvm::Value &object, uint64_t size, const llvm::DataLayout &layout);

// Whether it is a `char` that the function never touches, and has only for the sake of its address.
// Programs measure their stack's depth so.
bool marksStack(const llvm::AllocaInst &local);

// Marks a global whose last byte was added by a pass, and is no part of the object.
constexpr llvm::StringRef spareByteAttribute = "riffle-spare-byte";

inline uint64_t ownSizeOf(const llvm::GlobalVariable &global)
{
    return global.getDataLayout().getTypeAllocSize(global.getValueType()) -
           (global.hasAttribute(spareByteAttribute) ? 1 : 0);
}

} // namespace riffle

#endif
