// The second half of the metadata transformation, which sees the whole program.
//
// Every build must list the same variables and types, so those come from what the first half
// pinned, in the order of their stable names, before any dead code goes. Whatever mutable state
// or allocation is left over after that is an error, unless it is said to belong to one instance.
#include "Escape.h"
#include "Likeness.h"
#include "Metadata.h"
#include "Writer.h"
#include "bounds/Bounds.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Support/xxhash.h"
#include "llvm/Transforms/IPO/GlobalDCE.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace riffle {
namespace {

// Memory from these is unknown to the typed heap.
constexpr std::array<StringLiteral, 17> rawAllocators = {
    "malloc",         "calloc",    "realloc",   "reallocarray", "strdup",
    "strndup",        "_malloc_r", "_calloc_r", "_realloc_r",   "_memalign_r",
    "posix_memalign", "memalign",  "valloc",    "pvalloc",      "aligned_alloc",
    "mmap",           "sbrk"};

StringRef stableName(const GlobalObject &global)
{
    const MDNode *id = global.getMetadata(idKind);

    return id == nullptr ? "" : cast<MDString>(id->getOperand(0))->getString();
}

uint32_t idOf(const Twine &text)
{
    return uint32_t(xxh3_64bits(text.str()));
}

// A static variable's stable name is its file, its name and an ordinal.
uint32_t looseIdOf(StringRef name)
{
    return idOf(name.contains(':') ? name.rsplit(':').first.rsplit(':').second : name);
}

class Emitter {
public:
    explicit Emitter(Module &module) : program(module), module(module), types(program)
    {
    }
    void run(ModuleAnalysisManager &analyses);

private:
    uint64_t sizeOf(const GlobalVariable &variable) const;
    void resolveSite(GlobalVariable &site);
    void addMarked(GlobalVariable &variable);
    void addForeign(GlobalVariable &variable);
    void addTarget(GlobalVariable &variable);
    void addTarget(Function &function);
    void checkAllocations();
    void sortById();
    void separate(StateObject &object);

    Program program;
    Module &module;
    TypeTable types;
    StringMap<unsigned> constantTypes;
    std::vector<StateObject> variables;
    std::vector<StateObject> targets;
};

uint64_t Emitter::sizeOf(const GlobalVariable &variable) const
{
    Type *type = variable.getValueType();

    return type->isSized() ? module.getDataLayout().getTypeAllocSize(type) : uint64_t(0);
}

void Emitter::resolveSite(GlobalVariable &site)
{
    const MDNode *operands = site.getMetadata(siteKind);
    BareType type(cast<DIType>(operands->getOperand(0)));
    StringRef name = type.type->getName().empty() ? type.alias : type.type->getName();
    StringRef place = cast<MDString>(operands->getOperand(1))->getString();
    TypeUse use{place.str(), name.empty() ? "allocation" : name.str(), "", true,
                allocationHolder(place)};
    Constant *index = ConstantInt::get(site.getValueType(), types.addAllocation(type, use));

    site.replaceAllUsesWith(ConstantExpr::getIntToPtr(index, site.getType()));
    site.eraseFromParent();
}

void Emitter::addMarked(GlobalVariable &variable)
{
    const DIGlobalVariable *source = debugVariable(variable);
    Annotations said = program.annotationsOf(variable);

    if (source == nullptr) {
        if (!variable.isConstant() && !said.instance) {
            program.refuse("", "can't migrate '" + stableName(variable) +
                                   "': it has no name or type; make it a variable, or const");
        }
        return;
    }
    BareType type(source->getType(), said);
    std::string name = source->getName().str();
    TypeUse use{placeOf(source), name, name, !variable.isConstant(),
                symbolHolder(source->isLocalToUnit() ? source->getFilename() : "", name)};

    if (type.annotations.instance) {
        return;
    }
    if (variable.isConstant()) {
        if (type.element().tag() == dwarf::DW_TAG_structure_type) {
            constantTypes[stableName(variable)] = types.addObject(type, use);
        }
        return;
    }
    if (variable.isThreadLocal()) {
        program.refuse(use.place, "can't migrate '" + name + "': it is thread-local");
    }
    unsigned index = types.addObject(type, use);
    uint64_t size = sizeOf(variable);
    const StateType &element = types.types()[index];
    uint64_t count = endsInFlexibleArray(type) ? 1 : size / element.size;
    StringRef stable = stableName(variable);
    variables.push_back({&variable, idOf(stable), size, index, name, looseIdOf(stable),
                         formOf(type),
                         idOf(stable + " " + Twine(element.shape) + " " + Twine(count))});
}

// From a library that was built once, without the first half, so it is alike in every build.
void Emitter::addForeign(GlobalVariable &variable)
{
    Annotations said = program.annotationsOf(variable);
    StringRef name = sourceName(variable);

    if (variable.isConstant() || said.instance) {
        addTarget(variable);
    } else if (said.opaque && !variable.isDeclaration()) {
        variables.push_back({&variable, idOf(name), sizeOf(variable), TYPE_INDEX_BYTE, name.str(),
                             0, 0, idOf(name)});
    } else {
        program.refuse(placeOf(debugVariable(variable)),
                       "can't migrate '" + name +
                           "': it was compiled without metadata; compile it with, or mark it "
                           "`instance` or `opaque` in a side file");
    }
}

void Emitter::addTarget(GlobalVariable &variable)
{
    if (variable.hasExternalWeakLinkage() || variable.isThreadLocal() || !mayBeStored(variable)) {
        return;
    }
    const DIGlobalVariable *source = debugVariable(variable);
    StateObject target{&variable, 0, sizeOf(variable), TYPE_INDEX_BYTE, ""};
    StringRef name = stableName(variable);

    if (isLiteral(variable) && !variable.getValueType()->isStructTy()) {
        const auto *data = dyn_cast<ConstantDataSequential>(variable.getInitializer());
        if (data == nullptr && !variable.getInitializer()->isNullValue()) {
            return; // one of the compiler's tables
        }
        target.id = idOf(Twine(target.size) + "\"" + (data ? data->getRawDataValues() : ""));
    } else if (name.empty()) {
        target.id = idOf((source ? source->getFilename() : "") + ":" + sourceName(variable));
    } else {
        target.id = idOf(name);
        target.looseId = looseIdOf(name);
        target.form = source != nullptr ? formOf(BareType(source->getType())) : 0;
        if (constantTypes.contains(name)) {
            target.type = constantTypes[name];
        } else if (source == nullptr ||
                   BareType(source->getType()).element().tag() == dwarf::DW_TAG_structure_type) {
            target.size = 0; // its layout is not described
        }
    }
    targets.push_back(target);
}

void Emitter::addTarget(Function &function)
{
    if (function.hasExternalWeakLinkage() || function.isIntrinsic() || !mayBeStored(function)) {
        return;
    }
    const DISubprogram *source = function.getSubprogram();
    StringRef file = source && source->isLocalToUnit() ? source->getUnit()->getFilename() : "";

    targets.push_back({&function, idOf(file + ":" + sourceName(function) + "()"), 0,
                       TYPE_INDEX_BYTE, "", idOf(sourceName(function) + "()")});
}

void Emitter::checkAllocations()
{
    for (StringRef name : rawAllocators) {
        const Function *allocator = module.getFunction(name);
        if (allocator == nullptr) {
            continue;
        }
        allocator->removeDeadConstantUsers();
        for (const User *user : allocator->users()) {
            const auto *use = dyn_cast<Instruction>(user);
            if (isa<GlobalAlias>(user) ||
                (use != nullptr && (is_contained(rawAllocators, use->getFunction()->getName()) ||
                                    program.allocatesForInstance(*use)))) {
                continue;
            }
            program.refuse(use ? placeOf(use->getDebugLoc().get()) : "",
                           "can't migrate what '" + (use ? use->getFunction()->getName() : "data") +
                               "' gets from " + name +
                               "; call malloc directly, in a file compiled with metadata, or mark "
                               "the function RIFFLE_INSTANCE");
        }
    }
}

// Equal literals become one. Any other clash of IDs would pair the wrong objects.
void Emitter::sortById()
{
    for (std::vector<StateObject> *objects : {&variables, &targets}) {
        sort(*objects, [](const auto &one, const auto &other) { return one.id < other.id; });
        auto isDuplicate = [&](const StateObject &first, const StateObject &second) {
            if (first.id != second.id) {
                return false;
            }
            auto *kept = dyn_cast<GlobalVariable>(first.global);
            auto *twin = dyn_cast<GlobalVariable>(second.global);
            if (kept && twin && isLiteral(*kept) && isLiteral(*twin) &&
                kept->getInitializer() == twin->getInitializer()) {
                kept->setAlignment(
                    std::max(kept->getAlign().valueOrOne(), twin->getAlign().valueOrOne()));
                twin->replaceAllUsesWith(kept);
            } else {
                program.refuse("", "'" + first.global->getName() + "' and '" +
                                       second.global->getName() +
                                       "' have the same stable ID; rename one");
            }
            return true;
        };
        objects->erase(std::unique(objects->begin(), objects->end(), isDuplicate), objects->end());
    }
}

// A spare byte keeps a pointer past the end of one object from being a pointer to the next.
void Emitter::separate(StateObject &object)
{
    object.global->setUnnamedAddr(GlobalValue::UnnamedAddr::None);
    auto *old = dyn_cast<GlobalVariable>(object.global);
    if (old == nullptr || old->isDeclaration() || old->hasSection() || !mayBeStored(*old)) {
        return;
    }
    Constant *spare = ConstantInt::get(Type::getInt8Ty(module.getContext()), 0);
    Constant *contents = ConstantStruct::getAnon({old->getInitializer(), spare}, /*Packed=*/true);
    auto *padded =
        new GlobalVariable(module, contents->getType(), old->isConstant(), old->getLinkage(),
                           contents, "", old, old->getThreadLocalMode(), old->getAddressSpace());
    padded->copyAttributesFrom(old);
    padded->addAttribute(spareByteAttribute);
    padded->copyMetadata(old, 0);
    padded->setAlignment(module.getDataLayout().getPreferredAlign(old));
    padded->takeName(old);
    old->replaceAllUsesWith(padded);
    old->eraseFromParent();
    object.global = padded;
}

void Emitter::run(ModuleAnalysisManager &analyses)
{
    SmallSetVector<Constant *, 8> unpinned;
    std::vector<GlobalVariable *> marked;
    for (GlobalVariable &variable : module.globals()) {
        if (!stableName(variable).empty()) {
            marked.push_back(&variable);
            unpinned.insert(&variable);
        }
    }
    sort(marked, [](auto *one, auto *other) { return stableName(*one) < stableName(*other); });
    removeFromUsedLists(module, [&](Constant *global) { return unpinned.contains(global); });
    for (GlobalVariable *variable : marked) {
        if (variable->hasMetadata(siteKind)) {
            resolveSite(*variable);
        } else if (variable->getName() != metadataSymbol) {
            addMarked(*variable);
        }
    }

    SmallSetVector<GlobalValue *, 8> state;
    for (const StateObject &variable : variables) {
        state.insert(variable.global);
    }
    appendToCompilerUsed(module, state.getArrayRef());
    GlobalDCEPass().run(module, analyses);
    removeFromUsedLists(
        module, [&](Constant *global) { return state.contains(cast<GlobalValue>(global)); });

    checkAllocations();
    types.describeBulkMemory();
    for (GlobalVariable &variable : module.globals()) {
        if (isIntrinsic(variable) || variable.getName() == metadataSymbol ||
            state.contains(&variable)) {
            continue;
        }
        if (stableName(variable).empty()) {
            addForeign(variable);
        } else {
            addTarget(variable);
        }
    }
    for (Function &function : module) {
        addTarget(function);
    }
    sortById();
    for (StateObject &object : concat<StateObject>(variables, targets)) {
        separate(object);
    }
    writeMetadata(program, types, variables, targets);
}

} // namespace

PreservedAnalyses EmitMetadataPass::run(Module &module, ModuleAnalysisManager &analyses)
{
    Emitter(module).run(analyses);
    return PreservedAnalyses::none();
}

} // namespace riffle
