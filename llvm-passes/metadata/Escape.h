#ifndef RIFFLE_METADATA_ESCAPE_H
#define RIFFLE_METADATA_ESCAPE_H

#include "llvm/IR/GlobalValue.h"

namespace riffle {

// False only if no pointer to `global` can ever be written to memory.
bool mayBeStored(const llvm::GlobalValue &global);

} // namespace riffle

#endif
