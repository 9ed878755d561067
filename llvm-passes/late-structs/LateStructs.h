// What must happen to late-bound structs before the optimizer sees them, and while it runs. The end
// of the link then hands them to the placer: see randomize/BindStructs.cpp.
#ifndef RIFFLE_LATE_STRUCTS_LATE_STRUCTS_H
#define RIFFLE_LATE_STRUCTS_LATE_STRUCTS_H

#include "support/LateStruct.h"

namespace llvm {
class PassBuilder;
}

namespace riffle {

// Each returns whether it changed anything.
bool lowerMemberAccesses(llvm::Module &module);
bool hideInitialData(llvm::Module &module);
bool fixPrivateLocals(llvm::Function &function);

void registerLateStructPasses(llvm::PassBuilder &builder);

} // namespace riffle

#endif
