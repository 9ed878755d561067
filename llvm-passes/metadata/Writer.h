#ifndef RIFFLE_METADATA_WRITER_H
#define RIFFLE_METADATA_WRITER_H

#include "TypeTable.h"

namespace riffle {

inline constexpr llvm::StringLiteral metadataSymbol = "riffle_metadata";

struct StateObject {
    llvm::GlobalObject *global;
    uint32_t id;
    uint64_t size;
    unsigned type;
    std::string name;
    uint32_t looseId = 0; // zero if it is `id`
    uint32_t form = 0;
    uint64_t shape = 0; // of a variable: its type's, and its length
};

// Defines riffle_metadata, in the format of interfaces/metadata.h. The lists are sorted by ID.
void writeMetadata(const Program &program, const TypeTable &types,
                   llvm::ArrayRef<StateObject> variables, llvm::ArrayRef<StateObject> targets);

} // namespace riffle

#endif
