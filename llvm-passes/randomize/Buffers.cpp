// Tells buffers from scalars. A struct's type in the IR is a poor witness: Clang spells padding as
// an array of bytes, and a union as just one of its members. So the source's type is asked first.
#include "randomize/Randomize.h"

#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace riffle {
namespace {

// Padding is rarely this long.
constexpr uint64_t shortestSureBuffer = 16;

// Whether the base type's bytes lie elsewhere, and not in an object of this one.
bool onlyRefers(const DIDerivedType &type)
{
    return type.isStaticMember() ||
           is_contained({dwarf::DW_TAG_pointer_type, dwarf::DW_TAG_reference_type,
                         dwarf::DW_TAG_rvalue_reference_type, dwarf::DW_TAG_ptr_to_member_type,
                         dwarf::DW_TAG_friend},
                        type.getTag());
}

Contents contentsOfSourceType(const DINode *node)
{
    if (const auto *derived = dyn_cast_or_null<DIDerivedType>(node)) {
        return onlyRefers(*derived) ? Contents::Scalars
                                    : contentsOfSourceType(derived->getBaseType());
    }
    const auto *composite = dyn_cast_or_null<DICompositeType>(node);
    if (composite == nullptr || composite->getTag() == dwarf::DW_TAG_enumeration_type) {
        return Contents::Scalars;
    }
    if (composite->getTag() == dwarf::DW_TAG_array_type) {
        return Contents::Buffer;
    }
    // A class's members may be described only in the file that has its constructor.
    Contents contents = composite->isForwardDecl() ? Contents::Unknown : Contents::Scalars;
    for (const DINode *element : composite->getElements()) {
        contents = std::max(contents, contentsOfSourceType(element));
    }
    return contents;
}

Contents contentsOfMember(const Type *type)
{
    if (type->isArrayTy()) {
        bool mayBePadding = type->getArrayElementType()->isIntegerTy(CHAR_BIT) &&
                            type->getArrayNumElements() < shortestSureBuffer;
        return mayBePadding ? Contents::Unknown : Contents::Buffer;
    }
    const auto *record = dyn_cast<StructType>(type);
    if (record == nullptr) {
        return Contents::Scalars;
    }
    bool isUnion = record->hasName() && record->getName().starts_with("union.");
    Contents contents = isUnion ? Contents::Unknown : Contents::Scalars;
    for (const Type *member : record->elements()) {
        contents = std::max(contents, contentsOfMember(member));
    }
    return contents;
}

// `variables` are those of the source that the object may stand for.
Contents contentsOfObject(Type *type, ArrayRef<const DIVariable *> variables,
                          const DataLayout &layout)
{
    if (!type->isStructTy()) {
        return type->isArrayTy() ? Contents::Buffer : Contents::Scalars;
    }
    // The optimizer may have split the variable, and then this is only a part of it.
    uint64_t bits = layout.getTypeAllocSizeInBits(type);
    std::optional<Contents> contents;
    for (const DIVariable *variable : variables) {
        if (variable->getSizeInBits() == bits) {
            contents = std::max(contents.value_or(Contents::Scalars),
                                contentsOfSourceType(variable->getType()));
        }
    }
    return contents && contents != Contents::Unknown ? *contents : contentsOfMember(type);
}

} // namespace

Contents contentsOf(const GlobalVariable *variable)
{
    SmallVector<DIGlobalVariableExpression *> records;
    variable->getDebugInfo(records);
    SmallVector<const DIVariable *> variables;
    for (const DIGlobalVariableExpression *record : records) {
        variables.push_back(record->getVariable());
    }
    return contentsOfObject(variable->getValueType(), variables, variable->getDataLayout());
}

Contents contentsOf(const AllocaInst *local)
{
    if (local->isArrayAllocation()) {
        return Contents::Buffer;
    }
    SmallVector<const DIVariable *> variables;
    for (const DbgVariableRecord *record : findDVRDeclares(const_cast<AllocaInst *>(local))) {
        variables.push_back(record->getVariable());
    }
    for (const DbgVariableRecord *record : at::getDVRAssignmentMarkers(local)) {
        variables.push_back(record->getVariable());
    }
    return contentsOfObject(local->getAllocatedType(), variables, local->getDataLayout());
}

} // namespace riffle
