// Chooses the offsets of a struct's members. The choice depends only on the settings, the struct's
// tag and its members, so every file makes the same one.
#ifndef RIFFLE_STRUCTS_LAYOUT_H
#define RIFFLE_STRUCTS_LAYOUT_H

#include "support/LateStruct.h"
#include "support/Padding.h"

#include "llvm/ADT/DenseMap.h"

namespace clang {
class FieldDecl;
class RecordDecl;
} // namespace clang

namespace riffle {

struct LayoutSettings {
    std::string seed; // none if the structs are late-bound
    Padding padding;

    // Live migration must tell which member a pointer means. So no member may share its address
    // with the struct, or with the end of an array.
    bool keepsAddressesDistinct = false;
};

// All in bits.
struct Layout {
    uint64_t size = 0;
    uint64_t alignment = 0;
    llvm::DenseMap<const clang::FieldDecl *, uint64_t> offsets;
    LateStruct late; // of a canonical layout
};

// For a program that no placer will load.
Layout seededLayout(const clang::RecordDecl *record, size_t pinnedMembers,
                    const LayoutSettings &settings);

// In the order of the source, with room for any other.
Layout canonicalLayout(const clang::RecordDecl *record, size_t pinnedMembers,
                       const LayoutSettings &settings);

bool isInBulkMemory(const clang::RecordDecl *record);

} // namespace riffle

#endif
