// The first half of the metadata transformation, which sees each file as Clang wrote it.
//
// Builds are optimized separately, and the optimizer would split, shrink, merge or delete globals
// differently in each. So every global gets a stable name and is pinned here. Allocations lose
// their types to the optimizer too, so each becomes a call to the typed heap, with a placeholder
// for the index that its type will have in the linked program.
#include "Metadata.h"
#include "Program.h"
#include "support/Flows.h"

#include "interfaces/metadata.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace riffle {
namespace {

bool mayAllocate(const CallBase &call)
{
    const Function *callee = call.getCalledFunction();

    return call.getType()->isPointerTy() &&
           (callee != nullptr ? !callee->isIntrinsic() : isa<GlobalAlias>(call.getCalledOperand()));
}

class StateMarker {
public:
    explicit StateMarker(Module &module) : program(module), module(module)
    {
    }
    void run();

private:
    void name(GlobalVariable &variable, StringRef name);
    void noteAddressHolders(DINodeArray tags);
    Constant *typeIndex(CallBase &call);
    void typeResult(CallBase &call);
    void callTypedHeap(CallBase &call, StringRef name);
    void typeAllocation(CallBase &call);
    void redirect(StringRef name);

    Program program;
    Module &module;
    StringRef file;
    StringMap<unsigned> ordinals;
    SmallVector<GlobalValue *> pinned;
};

void StateMarker::name(GlobalVariable &variable, StringRef name)
{
    LLVMContext &context = module.getContext();
    std::string id = name.str();

    if (variable.hasLocalLinkage()) {
        id = (file + ":" + name + ":" + Twine(ordinals[name]++)).str();
    }
    variable.setMetadata(idKind, MDNode::get(context, MDString::get(context, id)));
    variable.setUnnamedAddr(GlobalValue::UnnamedAddr::None);
    pinned.push_back(&variable);
}

// A function's tags would vanish with it, were it inlined and deleted.
void StateMarker::noteAddressHolders(DINodeArray tags)
{
    auto keep = [&](StringRef list, StringRef text) {
        LLVMContext &context = module.getContext();
        module.getOrInsertNamedMetadata(list)->addOperand(
            MDNode::get(context, MDString::get(context, text)));
    };

    forEachTag(tags, [&](StringRef tag) {
        if (tag.consume_front(storesAddressTag)) {
            keep(addressHoldersName, tag);
        } else if (tag.consume_front(flowsTag)) {
            keep(flowsName, tag);
        }
    });
}

Constant *StateMarker::typeIndex(CallBase &call)
{
    LLVMContext &context = module.getContext();
    IntegerType *word = Type::getInt64Ty(context);
    auto *type = dyn_cast<DIType>(call.getMetadata("heapallocsite"));

    if (type == nullptr) {
        return ConstantInt::get(word, TYPE_INDEX_UNKNOWN);
    }
    auto *site = new GlobalVariable(module, word, /*isConstant=*/true, GlobalValue::InternalLinkage,
                                    ConstantInt::get(word, 0), siteKind);
    MDString *place = MDString::get(context, placeOf(call.getDebugLoc().get()));
    site->setMetadata(siteKind, MDNode::get(context, {type, place}));
    name(*site, siteKind);
    return ConstantExpr::getPtrToInt(site, word);
}

// A wrapper's memory gets its type once the wrapper has returned.
void StateMarker::typeResult(CallBase &call)
{
    Constant *index = typeIndex(call);
    if (isa<ConstantInt>(index)) {
        return;
    }
    auto *invoke = dyn_cast<InvokeInst>(&call);
    IRBuilder<> builder(
        invoke != nullptr ? SplitEdge(invoke->getParent(), invoke->getNormalDest())->getTerminator()
                          : call.getNextNode());
    builder.SetCurrentDebugLocation(call.getDebugLoc());
    builder.CreateCall(module.getOrInsertFunction("migrate_set_type", builder.getVoidTy(),
                                                  call.getType(), index->getType()),
                       {&call, index});
}

void StateMarker::callTypedHeap(CallBase &call, StringRef name)
{
    Constant *index = typeIndex(call);
    SmallVector<Value *> arguments(call.args());
    SmallVector<Type *> parameters(call.getFunctionType()->params());
    arguments.push_back(index);
    parameters.push_back(index->getType());
    FunctionCallee typed = module.getOrInsertFunction(
        ("migrate_" + name).str(), FunctionType::get(call.getType(), parameters, false));

    // The typed heap never throws.
    auto *invoke = dyn_cast<InvokeInst>(&call);
    Instruction *old = invoke != nullptr ? changeToCall(invoke) : &call;
    old->replaceAllUsesWith(IRBuilder<>(old).CreateCall(typed, arguments));
    old->eraseFromParent();
}

void StateMarker::typeAllocation(CallBase &call)
{
    StringRef name = call.getCalledOperand()->getName();
    bool isWrapper = !is_contained(typedAllocators, name);

    if (!call.hasMetadata("heapallocsite")) {
        if (!isWrapper) {
            program.refuse(placeOf(call.getDebugLoc().get()),
                           "this " + name + " has no type: load the riffle_heap_types plugin");
        }
    } else if (isWrapper) {
        typeResult(call);
    } else {
        callTypedHeap(call, name);
    }
}

// For the functions that need no type. `free` may be a callback, so this takes every use.
void StateMarker::redirect(StringRef name)
{
    Function *function = module.getFunction(name);

    if (function == nullptr || !function->isDeclaration()) {
        return;
    }
    Value *typed =
        module.getOrInsertFunction(("migrate_" + name).str(), function->getFunctionType())
            .getCallee();
    function->replaceUsesWithIf(typed, [&](Use &use) {
        auto *call = dyn_cast<CallBase>(use.getUser());
        if (call == nullptr || !call->isCallee(&use)) {
            return true;
        }
        if (name != "free" && program.allocatesForInstance(*call)) {
            return false;
        }
        call->setAttributes({});
        return true;
    });
}

void StateMarker::run()
{
    auto units = module.debug_compile_units();
    if (units.empty() || (*units.begin())->getEmissionKind() != DICompileUnit::FullDebug) {
        program.refuse(module.getSourceFileName(),
                       "the metadata pass needs types: compile with -g");
        return;
    }
    file = (*units.begin())->getFilename();

    for (GlobalVariable &variable : module.globals()) {
        if (!variable.isDeclarationForLinker() && !isIntrinsic(variable) && !isLiteral(variable)) {
            name(variable, sourceName(variable));
            if (const DIGlobalVariable *source = debugVariable(variable)) {
                noteAddressHolders(source->getAnnotations());
            }
        }
    }
    SmallVector<CallBase *> calls;
    for (Function &function : module) {
        if (const DISubprogram *source = function.getSubprogram()) {
            noteAddressHolders(source->getAnnotations());
        }
        for (Instruction &instruction : instructions(function)) {
            auto *call = dyn_cast<CallBase>(&instruction);
            if (call != nullptr && mayAllocate(*call) && !program.allocatesForInstance(*call)) {
                calls.push_back(call);
            }
        }
    }
    for (CallBase *call : calls) {
        typeAllocation(*call);
    }
    if (!program.isInstanceFile(file)) {
        for (StringRef name : {"free", "strdup", "strndup"}) {
            redirect(name);
        }
    }
    appendToCompilerUsed(module, pinned);
}

} // namespace

PreservedAnalyses MarkStatePass::run(Module &module, ModuleAnalysisManager &)
{
    StateMarker(module).run();
    return PreservedAnalyses::none();
}

} // namespace riffle
