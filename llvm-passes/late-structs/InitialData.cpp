// A variable's initial data stays in the canonical layout, and the placer rearranges it. So the
// optimizer must not read it, and the placer must be told where the structs in it are.
#include "late-structs/LateStructs.h"

#include "llvm/ADT/MapVector.h"

using namespace llvm;

namespace riffle {
namespace {

class InitialData {
public:
    explicit InitialData(const GlobalVariable &variable) : layout(variable.getDataLayout())
    {
        findNonzero(variable.getInitializer(), 0);
    }

    bool isZero() const
    {
        return nonzero.empty();
    }

    // An array of unknown length runs to the end of the variable, if nothing follows it.
    void findStructs(const DIType *written, uint64_t start, bool isLast)
    {
        const auto *type = dyn_cast_or_null<DICompositeType>(unwrapped(written));
        if (!holdsLateStruct(type) || type->getTag() == dwarf::DW_TAG_union_type) {
            return;
        }
        uint64_t size = type->getSizeInBits() / CHAR_BIT;
        if (type->getTag() == dwarf::DW_TAG_array_type) {
            const DIType *element = unwrapped(type->getBaseType());
            uint64_t end = size != 0 || !isLast ? start + size : nonzero.back().second;
            for (uint64_t at = start; at < end; at += element->getSizeInBits() / CHAR_BIT) {
                findStructs(element, at, /*isLast=*/false);
            }
            return;
        }
        for (const DINode *node : type->getElements()) {
            if (const auto *member = dyn_cast<DIDerivedType>(node)) {
                findStructs(member, start + member->getOffsetInBits() / CHAR_BIT,
                            isLast && node == type->getElements()[type->getElements().size() - 1]);
            }
        }
        if (MDString *text = descriptionOf(type)) {
            std::vector<uint64_t> &offsets = places[text];
            if (hasData(start, start + size)) {
                offsets.push_back(start);
            }
        }
    }

    MDNode *describe(LLVMContext &context) const
    {
        SmallVector<Metadata *> pairs;
        for (const auto &[text, offsets] : places) {
            if (!offsets.empty()) {
                pairs.append(
                    {text, ConstantAsMetadata::get(ConstantDataArray::get(context, offsets))});
            }
        }
        return MDNode::get(context, pairs);
    }

    static bool holdsLateStruct(const DIType *written)
    {
        const auto *type = dyn_cast_or_null<DICompositeType>(unwrapped(written));
        return type != nullptr &&
               (descriptionOf(type) != nullptr || holdsLateStruct(type->getBaseType()) ||
                any_of(type->getElements(), [](const DINode *it) {
                    return holdsLateStruct(dyn_cast<DIDerivedType>(it));
                }));
    }

private:
    const DataLayout &layout;
    std::vector<std::pair<uint64_t, uint64_t>> nonzero; // starts and ends, ascending
    MapVector<MDString *, std::vector<uint64_t>> places;

    void findNonzero(const Constant *value, uint64_t start)
    {
        if (value->isNullValue() || isa<UndefValue>(value)) {
            return;
        }
        if (!isa<ConstantStruct, ConstantArray>(value)) {
            nonzero.emplace_back(start, start + layout.getTypeStoreSize(value->getType()));
            return;
        }
        auto *record = dyn_cast<StructType>(value->getType());
        for (const Use &part : value->operands()) {
            unsigned number = part.getOperandNo();
            findNonzero(cast<Constant>(part),
                        start + (record != nullptr
                                     ? layout.getStructLayout(record)->getElementOffset(number)
                                     : layout.getTypeAllocSize(part->getType()) * number));
        }
    }

    bool hasData(uint64_t start, uint64_t end) const
    {
        auto found = partition_point(nonzero, [&](const auto &it) { return it.second <= start; });
        return found != nonzero.end() && found->first < end;
    }
};

} // namespace

bool hideInitialData(Module &module)
{
    // C++ has no late-bound structs, and a class may lead back to itself by a static member.
    if (any_of(module.debug_compile_units(), [](const DICompileUnit *unit) {
            return dwarf::isCPlusPlus(dwarf::SourceLanguage(unit->getSourceLanguage()));
        })) {
        return false;
    }
    bool hasChanged = false;
    for (GlobalVariable &variable : module.globals()) {
        SmallVector<DIGlobalVariableExpression *, 1> sources;
        variable.getDebugInfo(sources);
        if (!variable.hasInitializer() || variable.getInitializer()->isNullValue() ||
            variable.isExternallyInitialized() || sources.empty() ||
            !InitialData::holdsLateStruct(sources.front()->getVariable()->getType())) {
            continue;
        }
        hasChanged = true;
        InitialData data(variable);
        if (data.isZero()) { // but for its padding, which is undefined, and where members may lie
            variable.setInitializer(Constant::getNullValue(variable.getValueType()));
            continue;
        }
        data.findStructs(sources.front()->getVariable()->getType(), 0, /*isLast=*/true);
        variable.setMetadata(initialDataKind, data.describe(module.getContext()));
        variable.setExternallyInitialized(true);
        variable.setUnnamedAddr(GlobalValue::UnnamedAddr::None);
    }
    return hasChanged;
}

} // namespace riffle
