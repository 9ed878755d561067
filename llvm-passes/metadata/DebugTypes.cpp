// Questions about a C type, answered from its debug information.
#include "DebugTypes.h"
#include "Program.h"
#include "support/LateStruct.h"

#include "llvm/BinaryFormat/Dwarf.h"

using namespace llvm;
using namespace llvm::dwarf;

namespace riffle {

BareType::BareType(const DIType *written, Annotations inherited)
    : type(written), annotations(std::move(inherited))
{
    while (isa<DIDerivedType>(type) && tag() != DW_TAG_pointer_type) {
        const auto *wrapper = cast<DIDerivedType>(type);
        if (tag() == DW_TAG_typedef) {
            alias = wrapper->getName();
            addTags(wrapper->getAnnotations(), annotations);
        }
        type = wrapper->getBaseType();
    }
    if (isa<DICompositeType>(type)) {
        addTags(composite().getAnnotations(), annotations);
    }
}

uint64_t BareType::size() const
{
    return type->getSizeInBits() / CHAR_BIT;
}

BareType BareType::element() const
{
    return tag() == DW_TAG_array_type ? BareType(composite().getBaseType(), annotations).element()
                                      : *this;
}

SmallVector<const DIDerivedType *> membersOf(const DICompositeType &record)
{
    SmallVector<const DIDerivedType *> members;

    for (const DINode *node : record.getElements()) {
        if (node->getTag() == DW_TAG_member) {
            members.push_back(cast<DIDerivedType>(node));
        }
    }
    return members;
}

static bool isRecord(const BareType &type)
{
    return type.tag() == DW_TAG_structure_type || type.tag() == DW_TAG_union_type;
}

bool holdsPointer(const BareType &type)
{
    BareType element = type.element();

    if (element.annotations.opaque) {
        return false;
    }
    if (!isRecord(element)) {
        return element.annotations.pointer || element.tag() == DW_TAG_pointer_type;
    }
    return any_of(membersOf(element.composite()), [](const DIDerivedType *member) {
        Annotations annotations;
        addTags(member->getAnnotations(), annotations);
        return holdsPointer(BareType(member->getBaseType(), annotations));
    });
}

// A late-bound struct is marked. Of the others, only one that a seed has laid out opens with
// padding or has its members out of order. An unnamed bit-field, which is not listed, can look like
// padding.
bool holdsRandomizedStruct(const BareType &type)
{
    BareType element = type.element();

    if (!isRecord(element)) {
        return false;
    }
    if (lateStructOf(element.type)) {
        return true;
    }
    const DIDerivedType *previous = nullptr;
    for (const DIDerivedType *member : membersOf(element.composite())) {
        bool isMisplaced = previous == nullptr
                               ? member->getOffsetInBits() != 0 && !member->isBitField()
                               : member->getOffsetInBits() < previous->getOffsetInBits();
        if (isMisplaced || holdsRandomizedStruct(BareType(member->getBaseType()))) {
            return true;
        }
        previous = member;
    }
    return false;
}

bool endsInFlexibleArray(const BareType &type)
{
    if (type.tag() != DW_TAG_structure_type) {
        return false;
    }
    auto members = membersOf(type.composite());
    if (members.empty()) {
        return false;
    }
    BareType last(members.back()->getBaseType());
    return last.tag() == DW_TAG_array_type && last.size() == 0;
}

} // namespace riffle
