// Chooses the offsets of a struct's members. The choice depends only on the seeds, the struct's tag
// and its members, so every file makes the same one.
#ifndef RIFFLE_STRUCTS_LAYOUT_H
#define RIFFLE_STRUCTS_LAYOUT_H

#include "support/Padding.h"

#include "llvm/ADT/DenseMap.h"

namespace clang {
class FieldDecl;
class RecordDecl;
} // namespace clang

namespace riffle {

struct LayoutSettings {
    std::string seed;
    Padding padding;

    // Those of the pool's other builds. A small struct has so few layouts that they may all have
    // drawn the same one, and then this build takes another, or no move would ever change it.
    std::vector<std::string> otherSeeds;

    // Live migration must tell which member a pointer means. So no member may share its address
    // with the struct, or with the end of an array.
    bool keepsAddressesDistinct = false;
};

// All in bits.
struct Layout {
    uint64_t size = 0;
    uint64_t alignment = 0;
    llvm::DenseMap<const clang::FieldDecl *, uint64_t> offsets;
};

Layout randomLayout(const clang::RecordDecl *record, size_t pinnedMembers,
                    const LayoutSettings &settings);

} // namespace riffle

#endif
