#include "Likeness.h"

#include "interfaces/metadata.h"
#include "support/LateStruct.h"

#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;
using namespace llvm::dwarf;

namespace riffle {

static plain_kind plainKindOf(const BareType &type)
{
    if (type.tag() == DW_TAG_enumeration_type && type.composite().getBaseType() != nullptr) {
        return plainKindOf(BareType(type.composite().getBaseType()));
    }
    const auto *basic = dyn_cast<DIBasicType>(type.type);
    if (basic == nullptr || type.size() > sizeof(uint64_t)) {
        return PLAIN_OTHER;
    }
    switch (basic->getEncoding()) {
    case DW_ATE_signed:
    case DW_ATE_signed_char:
        return PLAIN_SIGNED;
    case DW_ATE_unsigned:
    case DW_ATE_unsigned_char:
        return PLAIN_UNSIGNED;
    case DW_ATE_boolean:
        return PLAIN_BOOLEAN;
    default:
        return PLAIN_OTHER;
    }
}

uint32_t plainValueOf(const BareType &type)
{
    plain_kind kind = plainKindOf(type);

    return PLAIN_VALUE(kind, kind == PLAIN_OTHER ? layoutDigestOf(type) : type.size());
}

uint16_t formOf(const BareType &type)
{
    SmallVector<int64_t> lengths;

    for (BareType array = type; array.tag() == DW_TAG_array_type;
         array = BareType(array.composite().getBaseType())) {
        for (const DINode *node : array.composite().getElements()) {
            const auto *length =
                dyn_cast_if_present<ConstantInt *>(cast<DISubrange>(node)->getCount());
            lengths.push_back(length != nullptr ? length->getSExtValue() : 0);
        }
    }
    std::string rows;
    for (int64_t length : drop_begin(lengths, lengths.empty() ? 0 : 1)) {
        rows += std::to_string(length) + " ";
    }
    return lengths.empty() ? 0 : uint16_t(1 + (xxh3_64bits(rows) % UINT16_MAX));
}

StringRef tagOf(const BareType &type)
{
    return type.type->getName().empty() ? type.alias : type.type->getName();
}

std::optional<BareType> targetOf(const DIType *pointer)
{
    if (unwrapped(pointer) == nullptr) {
        return std::nullopt;
    }
    BareType element = BareType(pointer).element();
    const DIType *target = element.tag() == DW_TAG_pointer_type
                               ? cast<DIDerivedType>(element.type)->getBaseType()
                               : nullptr;
    return unwrapped(target) != nullptr ? std::optional(BareType(target)) : std::nullopt;
}

std::string pointeeOf(const BareType &pointer)
{
    std::optional<BareType> target = targetOf(pointer.type);
    if (!target) {
        return "";
    }
    BareType element = target->element();
    std::string form = formOf(*target) != 0 ? "[" + std::to_string(formOf(*target)) + "]" : "";
    switch (element.tag()) {
    case DW_TAG_pointer_type:
        return pointeeOf(element) + "*";
    case DW_TAG_subroutine_type:
        return "()";
    case DW_TAG_structure_type:
    case DW_TAG_union_type:
        return tagOf(element).str() + form;
    default:
        return std::to_string(plainValueOf(element)) + form;
    }
}

uint32_t layoutDigestOf(const DIDerivedType &member)
{
    return uint32_t(xxh3_64bits((member.getName() + " " + Twine(member.getOffsetInBits()) + " " +
                                 Twine(member.getSizeInBits()) + " " +
                                 Twine(layoutDigestOf(BareType(member.getBaseType()))))
                                    .str()));
}

uint32_t layoutDigestOf(const BareType &type)
{
    std::string text;
    raw_string_ostream words(text);

    words << type.size() << ' ' << plainKindOf(type) << ' ' << formOf(type);
    if (type.tag() == DW_TAG_array_type) {
        words << ' ' << layoutDigestOf(type.element());
    } else if (type.tag() == DW_TAG_structure_type || type.tag() == DW_TAG_union_type) {
        const MDString *late = descriptionOf(type.type);
        words << ' ' << (late != nullptr ? late->getString() : "");
        for (const DIDerivedType *member : membersOf(type.composite())) {
            words << ' ' << layoutDigestOf(*member);
        }
    } else if (plainKindOf(type) == PLAIN_OTHER) {
        words << ' ' << type.tag() << ' ' << type.type->getName();
    }
    return uint32_t(xxh3_64bits(text));
}

} // namespace riffle
