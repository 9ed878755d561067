// A struct is cut into pieces, each a member or a run of bit-fields. Those of the pinned prefix
// stay where the System V ABI puts them, the rest are permuted and padded, and an open end comes
// last.
#include "structs/Layout.h"
#include "structs/Facts.h"

#include "clang/AST/ASTContext.h"

using namespace clang;

namespace riffle {
namespace {

constexpr uint64_t byteBits = 8;
constexpr uint64_t wordBits = 64;

// Clang assigns a struct of up to 16 bytes to registers as if its members were in order.
constexpr uint64_t smallestStructBits = 17 * byteBits;

// Clang may widen its access to a run of bit-fields from five bytes to eight.
constexpr uint64_t bitFieldSlack = 3 * byteBits;

// Each at least halves the chance of a repeat, unless the members are empty and have one layout.
constexpr unsigned mostRedraws = 64;

struct Piece {
    SmallVector<const FieldDecl *, 1> fields;
    uint64_t naturalStart;
    uint64_t size;
    uint64_t alignment;
};

uint64_t alignmentOf(const FieldDecl *field)
{
    return std::max(field->getASTContext().getTypeAlign(field->getType()),
                    field->getMaxAlignment());
}

uint64_t sizeOf(const FieldDecl *field)
{
    const ASTContext &context = field->getASTContext();
    return field->isBitField() ? field->getBitWidthValue(context)
                               : context.getTypeSize(field->getType());
}

// Asking Clang would ask us in turn.
Layout naturalLayout(const RecordDecl *record)
{
    Layout layout;
    layout.alignment = std::max<uint64_t>(byteBits, record->getMaxAlignment());
    for (const FieldDecl *field : record->fields()) {
        uint64_t size = sizeOf(field);
        uint64_t alignment = alignmentOf(field);
        bool sharesUnit = field->isBitField() && size != 0 && field->getMaxAlignment() == 0 &&
                          layout.size % alignment + size <= alignment;
        uint64_t offset = sharesUnit ? layout.size : llvm::alignTo(layout.size, alignment);
        layout.offsets[field] = offset;
        layout.size = offset + size;
        if (!field->isUnnamedBitField()) {
            layout.alignment = std::max(layout.alignment, alignment);
        }
    }
    return layout;
}

std::vector<Piece> cutIntoPieces(const RecordDecl *record, const Layout &natural)
{
    std::vector<Piece> pieces;
    for (const FieldDecl *field : record->fields()) {
        uint64_t offset = natural.offsets.at(field);
        if (!field->isBitField()) {
            pieces.push_back({{field}, offset, sizeOf(field), alignmentOf(field)});
            continue;
        }
        if (pieces.empty() || !pieces.back().fields.back()->isBitField()) {
            pieces.push_back({{}, llvm::alignDown(offset, wordBits), 0, wordBits});
        }
        Piece &run = pieces.back();
        run.fields.push_back(field);
        run.size =
            llvm::alignTo(offset + sizeOf(field) + bitFieldSlack - run.naturalStart, wordBits);
    }
    return pieces;
}

// The least gap after a piece.
uint64_t gapAfter(const Piece &piece, const LayoutSettings &settings)
{
    QualType type = piece.fields.back()->getType();
    bool mayEndInArray = type->isArrayType() || type->isRecordType();
    return settings.keepsAddressesDistinct && mayEndInArray ? byteBits : 0;
}

void putPiece(Layout &layout, const Layout &natural, const Piece &piece, uint64_t start)
{
    for (const FieldDecl *field : piece.fields) {
        layout.offsets[field] = start + natural.offsets.at(field) - piece.naturalStart;
    }
    layout.size = start + piece.size;
}

Random streamOf(const RecordDecl *record, StringRef seed)
{
    return {seed, "struct " + tagOf(record)};
}

Layout drawLayout(const RecordDecl *record, size_t pinnedMembers, const LayoutSettings &settings,
                  Random &random)
{
    Layout natural = naturalLayout(record);
    Layout layout;
    layout.size = settings.keepsAddressesDistinct ? byteBits : 0;
    layout.alignment = natural.alignment;
    std::vector<Piece> moving;
    std::optional<Piece> openEnd;

    for (const Piece &piece : cutIntoPieces(record, natural)) {
        bool isOpenEnd = staysLast(piece.fields.front());
        if (isOpenEnd) {
            openEnd = piece;
        } else if (piece.fields.front()->getFieldIndex() < pinnedMembers) {
            putPiece(layout, natural, piece, piece.naturalStart);
            layout.size += gapAfter(piece, settings);
        } else {
            moving.push_back(piece);
        }
    }

    random.shuffle(moving);
    for (const Piece &piece : moving) {
        uint64_t padding =
            settings.padding.draw(random, piece.size / byteBits, piece.alignment / byteBits);
        putPiece(layout, natural, piece,
                 llvm::alignTo(layout.size, piece.alignment) + padding * byteBits);
        layout.size += gapAfter(piece, settings);
    }
    layout.size = std::max(layout.size, smallestStructBits);
    if (openEnd) {
        putPiece(layout, natural, *openEnd, llvm::alignTo(layout.size, openEnd->alignment));
    }
    layout.size = llvm::alignTo(layout.size, layout.alignment);
    return layout;
}

} // namespace

// The other builds' layouts are worked out with this build's sizes of members. That is exact unless
// a member is a randomized struct itself, and then the innermost one is sure to vary.
Layout randomLayout(const RecordDecl *record, size_t pinnedMembers, const LayoutSettings &settings)
{
    Random random = streamOf(record, settings.seed);
    Layout layout = drawLayout(record, pinnedMembers, settings, random);
    auto drawsTheSame = [&](StringRef seed) {
        Random theirs = streamOf(record, seed);
        return drawLayout(record, pinnedMembers, settings, theirs).offsets == layout.offsets;
    };
    for (unsigned redraws = 0; redraws < mostRedraws && !settings.otherSeeds.empty() &&
                               llvm::all_of(settings.otherSeeds, drawsTheSame);
         redraws++) {
        layout = drawLayout(record, pinnedMembers, settings, random);
    }
    return layout;
}

} // namespace riffle
