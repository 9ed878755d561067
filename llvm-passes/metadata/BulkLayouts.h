// Bulk memory is never converted, so an update must find the same layouts in both versions.
#ifndef RIFFLE_METADATA_BULK_LAYOUTS_H
#define RIFFLE_METADATA_BULK_LAYOUTS_H

#include "TypeTable.h"

namespace riffle {

// A TYPE_BULK for each struct that may lie there, inner ones first, and for each region whose size
// is a constant. Their order doesn't depend on that of the files.
std::vector<StateType> bulkLayoutsOf(const llvm::Module &module, const Addresses &addresses);

} // namespace riffle

#endif
