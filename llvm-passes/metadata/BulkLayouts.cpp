#include "BulkLayouts.h"
#include "Likeness.h"

#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;
using namespace llvm::dwarf;

namespace riffle {
namespace {

class BulkFinder {
public:
    explicit BulkFinder(const Addresses &addresses);

    void addStructs(const Module &module);
    void addRegions(const Function *maker);
    std::vector<StateType> layouts() const;

private:
    unsigned addStruct(const BareType &type);
    void addTargetOf(const DIType *pointer, StringRef holder);
    void addLocals(const DISubprogram &function);

    StringSet<> holders;
    // By how deeply structs nest in it, by name and by digest.
    std::map<std::tuple<unsigned, std::string, uint32_t>, std::vector<Fact>> found;
};

BulkFinder::BulkFinder(const Addresses &addresses)
{
    for (StringRef holder : addresses.holdersOfBulk()) {
        holders.insert(holder);
    }
}

// Returns how deeply structs nest in it. One that each move lays out afresh can't be there.
unsigned BulkFinder::addStruct(const BareType &type)
{
    BareType record = type.element();
    std::optional<LateStruct> late = lateStructOf(record.type);
    if ((record.tag() != DW_TAG_structure_type && record.tag() != DW_TAG_union_type) ||
        record.type->isForwardDecl() || (late && late->isBulk == 0)) {
        return 0;
    }
    std::vector<Fact> facts;
    unsigned depth = 0;
    for (const DIDerivedType *member : membersOf(record.composite())) {
        depth = std::max(depth, addStruct(BareType(member->getBaseType())));
        facts.push_back({layoutDigestOf(*member), 0, member->getName().str()});
    }
    if (!tagOf(record).empty()) {
        found[{depth, tagOf(record).str(), layoutDigestOf(record)}] = std::move(facts);
    }
    return depth + 1;
}

void BulkFinder::addTargetOf(const DIType *pointer, StringRef holder)
{
    if (std::optional<BareType> target = targetOf(pointer); target && holders.contains(holder)) {
        addStruct(*target);
    }
}

// They are named as heap-types/FlowRecorder.cpp names them.
void BulkFinder::addLocals(const DISubprogram &function)
{
    std::string own =
        symbolHolder(function.isLocalToUnit() ? function.getFilename() : "", function.getName());

    for (const DINode *node : function.getRetainedNodes()) {
        if (const auto *local = dyn_cast<DILocalVariable>(node)) {
            addTargetOf(local->getType(),
                        own + (local->isParameter() ? "#" + std::to_string(local->getArg() - 1)
                                                    : "%" + local->getName().str() +
                                                          std::to_string(local->getLine())));
        }
    }
}

void BulkFinder::addStructs(const Module &module)
{
    DebugInfoFinder finder;

    finder.processModule(module);
    for (const DIType *type : finder.types()) {
        if (type->getTag() == DW_TAG_structure_type && descriptionOf(type) != nullptr) {
            addStruct(BareType(type));
        } else if (type->getTag() == DW_TAG_member) {
            addTargetOf(cast<DIDerivedType>(type)->getBaseType(),
                        memberHolder(type->getFilename(), type->getLine(), type->getName()));
        }
    }
    for (const DIGlobalVariableExpression *expression : finder.global_variables()) {
        const DIGlobalVariable *variable = expression->getVariable();
        addTargetOf(variable->getType(),
                    symbolHolder(variable->isLocalToUnit() ? variable->getFilename() : "",
                                 variable->getName()));
    }
    for (const DISubprogram *function : finder.subprograms()) {
        addLocals(*function);
    }
}

// Regions are named after the function that makes them. They come last, as they say least.
void BulkFinder::addRegions(const Function *maker)
{
    if (maker == nullptr) {
        return;
    }
    for (const User *user : maker->users()) {
        const auto *call = dyn_cast<CallBase>(user);
        if (call == nullptr || call->getCalledFunction() != maker || !call->getDebugLoc()) {
            continue;
        }
        if (const auto *size = dyn_cast<ConstantInt>(call->getArgOperand(0))) {
            StringRef function = call->getDebugLoc()->getScope()->getSubprogram()->getName();
            found[{UINT_MAX, ("the region that " + function + " makes").str(),
                   uint32_t(xxh3_64bits(std::to_string(size->getZExtValue())))}];
        }
    }
}

std::vector<StateType> BulkFinder::layouts() const
{
    std::vector<StateType> result;

    for (const auto &[key, facts] : found) {
        const auto &[depth, name, digest] = key;
        result.push_back({TYPE_BULK, 0, digest, 0, 0, name});
        result.back().facts = facts;
    }
    return result;
}

} // namespace

std::vector<StateType> bulkLayoutsOf(const Module &module, const Addresses &addresses)
{
    const Function *plain = module.getFunction("component_bulk");
    const Function *forDevices = module.getFunction("component_bulk_dma");
    if (plain == nullptr && forDevices == nullptr) {
        return {};
    }
    BulkFinder finder(addresses);
    finder.addStructs(module);
    finder.addRegions(plain);
    finder.addRegions(forDevices);
    return finder.layouts();
}

} // namespace riffle
