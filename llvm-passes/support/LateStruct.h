// A struct whose members' offsets the placer draws. Clang compiles it under a *canonical* layout,
// in the order of the source, and leaves this description in its debugging information. The passes
// then put a symbol in the place of each canonical offset.
#ifndef RIFFLE_SUPPORT_LATE_STRUCT_H
#define RIFFLE_SUPPORT_LATE_STRUCT_H

#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/xxhash.h"

#include <optional>

namespace riffle {

// This returns its argument, a pointer, but Clang can't know that. The passes delete each call.
inline constexpr llvm::StringLiteral opaqueFunction = "riffle.opaque";

// An unbound offset would be a silent zero. So until they are bound, this assembly fails any link.
inline constexpr llvm::StringLiteral unboundGuard =
    ".pushsection .riffle.unbound,\"awR\"; .quad late_bound_structs_need_the_placer; .popsection\n";

// Metadata of a variable: pairs of a description and the offsets at which that struct has initial
// data, in the canonical layout. An inner struct comes before the one around it.
inline constexpr llvm::StringLiteral initialDataKind = "riffle.initial";

struct LateStruct {
    static constexpr llvm::StringLiteral prefix = "riffle.late ";
    static constexpr uint64_t sizeLimit = 1U << 30;

    // A member, or a run of bit-fields, with the padding that always follows it. All in bytes.
    struct Piece {
        uint64_t offset;
        uint64_t size;
        uint64_t alignment;
    };

    std::string tag;
    uint64_t isBulk = 0;
    uint64_t start = 0; // the pieces fit between these in any order, and all else stays outside
    uint64_t end = 0;
    std::vector<Piece> pieces;

    // Files that agree on this share one layout.
    std::string text() const
    {
        std::string text = (prefix + tag).str();
        llvm::raw_string_ostream words(text);
        words << ' ' << isBulk << ' ' << start << ' ' << end;
        for (const Piece &piece : pieces) {
            words << ' ' << piece.offset << ' ' << piece.size << ' ' << piece.alignment;
        }
        return text;
    }

    static LateStruct parse(llvm::StringRef text)
    {
        auto [tag, rest] = text.drop_front(prefix.size()).split(' ');
        auto next = [&rest = rest] {
            uint64_t number = 0;
            auto [word, others] = rest.split(' ');
            word.getAsInteger(10, number);
            rest = others;
            return number;
        };
        LateStruct late{tag.str(), next(), next(), next(), {}};
        while (!rest.empty()) {
            late.pieces.push_back({next(), next(), next()});
        }
        return late;
    }

    // Null for a member that stays where it is.
    const Piece *pieceAt(uint64_t offset) const
    {
        auto found = llvm::partition_point(
            pieces, [&](const Piece &it) { return it.offset + it.size <= offset; });
        return found != pieces.end() && found->offset <= offset ? &*found : nullptr;
    }
};

// Without its typedefs and qualifiers.
inline const llvm::DIType *unwrapped(const llvm::DIType *type)
{
    while (llvm::isa_and_nonnull<llvm::DIDerivedType>(type) &&
           type->getTag() != llvm::dwarf::DW_TAG_pointer_type) {
        type = llvm::cast<llvm::DIDerivedType>(type)->getBaseType();
    }
    return type;
}

// Null if the type is no late-bound struct.
inline llvm::MDString *descriptionOf(const llvm::DIType *type)
{
    const auto *record = llvm::dyn_cast_or_null<llvm::DICompositeType>(unwrapped(type));
    if (record == nullptr || !record->getAnnotations()) {
        return nullptr;
    }
    for (const llvm::MDOperand &annotation : record->getAnnotations()->operands()) {
        auto *text =
            llvm::dyn_cast<llvm::MDString>(llvm::cast<llvm::MDNode>(annotation)->getOperand(1));
        if (text != nullptr && text->getString().starts_with(LateStruct::prefix)) {
            return text;
        }
    }
    return nullptr;
}

inline std::optional<LateStruct> lateStructOf(const llvm::DIType *type)
{
    const llvm::MDString *text = descriptionOf(type);
    return text != nullptr ? std::optional(LateStruct::parse(text->getString())) : std::nullopt;
}

// A symbol whose address is a number below `limit`, or any if that is zero. It is weak, or LLVM
// would take it for nonzero. It has no alignment, or LLVM would take its low bits for zero. Its
// range lets it be an instruction's displacement, in spite of -fPIE.
inline llvm::GlobalVariable *declareNumber(llvm::Module &module, const llvm::Twine &name,
                                           uint64_t limit)
{
    llvm::LLVMContext &context = module.getContext();
    auto *symbol = new llvm::GlobalVariable(
        module, llvm::ArrayType::get(llvm::Type::getInt8Ty(context), 0),
        /*isConstant=*/true, llvm::GlobalValue::ExternalWeakLinkage, nullptr, name);
    symbol->setVisibility(llvm::GlobalValue::HiddenVisibility);

    auto bound = [&](uint64_t value) {
        return llvm::ConstantAsMetadata::get(llvm::ConstantInt::get(
            llvm::Type::getInt64Ty(context), limit == 0 ? UINT64_MAX : value));
    };
    symbol->setMetadata(llvm::LLVMContext::MD_absolute_symbol,
                        llvm::MDNode::get(context, {bound(0), bound(limit)}));
    return symbol;
}

// A piece's symbol is named PREFIX, a digest of the description, a dot and the canonical offset. An
// attribute holds the description.
inline constexpr llvm::StringLiteral pieceSymbolPrefix = "riffle.member.";
inline constexpr llvm::StringLiteral descriptionAttribute = "riffle.struct";

inline llvm::Constant *offsetOfPiece(llvm::Module &module, llvm::StringRef text,
                                     const LateStruct::Piece &piece)
{
    std::string name = (pieceSymbolPrefix + llvm::utohexstr(llvm::xxh3_64bits(text)) + "." +
                        llvm::Twine(piece.offset))
                           .str();
    llvm::GlobalVariable *symbol = module.getNamedGlobal(name);
    if (symbol == nullptr) {
        symbol = declareNumber(module, name, LateStruct::sizeLimit);
        symbol->addAttribute(descriptionAttribute, text);
    }
    return llvm::ConstantExpr::getPtrToInt(symbol, llvm::Type::getInt64Ty(module.getContext()));
}

// The symbol of `ptrtoint @PREFIX...`, or null.
inline llvm::GlobalVariable *symbolIn(llvm::Value *number, llvm::StringRef prefix)
{
    auto *cast = llvm::dyn_cast<llvm::ConstantExpr>(number);
    if (cast == nullptr || cast->getOpcode() != llvm::Instruction::PtrToInt ||
        !cast->getType()->isIntegerTy(64)) {
        return nullptr;
    }
    auto *symbol = llvm::dyn_cast<llvm::GlobalVariable>(cast->getOperand(0));
    return symbol != nullptr && symbol->getName().starts_with(prefix) ? symbol : nullptr;
}

// The number that ends a symbol's name.
inline uint64_t suffixOf(const llvm::GlobalVariable &symbol)
{
    uint64_t number = 0;
    symbol.getName().rsplit('.').second.getAsInteger(10, number);
    return number;
}

} // namespace riffle

#endif
