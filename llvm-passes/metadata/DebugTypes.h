// Questions about a C type, answered from its debug information.
#ifndef RIFFLE_METADATA_DEBUG_TYPES_H
#define RIFFLE_METADATA_DEBUG_TYPES_H

#include "support/Annotations.h"

#include "llvm/IR/DebugInfoMetadata.h"

namespace riffle {

// A type without its typedefs and qualifiers, but with what they said.
struct BareType {
    const llvm::DIType *type = nullptr;
    llvm::StringRef alias; // the innermost typedef
    Annotations annotations;

    explicit BareType(const llvm::DIType *written, Annotations inherited = {});

    unsigned tag() const
    {
        return type->getTag();
    }
    uint64_t size() const;
    const llvm::DICompositeType &composite() const
    {
        return *llvm::cast<llvm::DICompositeType>(type);
    }
    // The innermost element of an array, or else the type itself.
    BareType element() const;
};

llvm::SmallVector<const llvm::DIDerivedType *> membersOf(const llvm::DICompositeType &record);

// These look through arrays, structs and unions.
bool holdsPointer(const BareType &type);
bool holdsRandomizedStruct(const BareType &type);

bool endsInFlexibleArray(const BareType &type);

} // namespace riffle

#endif
