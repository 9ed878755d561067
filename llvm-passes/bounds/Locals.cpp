// Moves each local that might be overrun, or used after its time, to the window of locals. Its
// alloca stays, unused, and its address gives the new one. So the stack's limit and its unwinding
// need no change, and the passes that randomize frames randomize the locals too.
#include "bounds/Bounds.h"
#include "bounds/LocalCode.h"
#include "bounds/Names.h"
#include "bounds/Scopes.h"

#include "llvm/Analysis/StackSafetyAnalysis.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace riffle {
namespace {

constexpr StringRef doneAttribute = "riffle-bounded";
constexpr uint64_t leastSpacing = 16; // in the frame, which leaves a gap of 240 bytes or more

struct Chosen {
    std::vector<AllocaInst *> fixed;
    std::vector<AllocaInst *> varying;
};

// Nothing may follow such a call, and its argument may be a local that must be open until then.
bool endsInCopyingTailCall(const BasicBlock &block)
{
    const CallInst *call = block.getTerminatingMustTailCall();
    return call != nullptr && call->hasByValArgument();
}

bool mayBound(const Function &function)
{
    return !function.isDeclarationForLinker() && none_of(function, endsInCopyingTailCall) &&
           !function.hasFnAttribute(doneAttribute) && !function.hasFnAttribute(Attribute::Naked) &&
           !function.hasFnAttribute(Attribute::DisableSanitizerInstrumentation);
}

bool mustStayInFrame(const AllocaInst &local)
{
    return local.isSwiftError() || local.isUsedWithInAlloca() || local.getAddressSpace() != 0 ||
           any_of(local.users(), [](const User *user) {
               const auto *call = dyn_cast<IntrinsicInst>(user);
               return call != nullptr && is_contained({Intrinsic::localescape, Intrinsic::gcroot,
                                                       Intrinsic::stackprotector},
                                                      call->getIntrinsicID());
           });
}

// An argument that is passed in memory lies among the caller's others, so it is copied.
void copyExposedArguments(Function &function)
{
    const DataLayout &layout = function.getDataLayout();
    for (Argument &argument : function.args()) {
        Type *type = argument.getParamByValType();
        if (type == nullptr || staysInPlace(argument, layout.getTypeAllocSize(type), layout)) {
            continue;
        }
        IRBuilder<> builder(&function.getEntryBlock(), function.getEntryBlock().begin());
        AllocaInst *copy = builder.CreateAlloca(type, nullptr, argument.getName() + ".copy");
        copy->setAlignment(std::max(copy->getAlign(), argument.getParamAlign().valueOrOne()));
        argument.replaceAllUsesWith(copy);
        builder.CreateMemCpy(copy, copy->getAlign(), &argument, argument.getParamAlign(),
                             layout.getTypeAllocSize(type));
        // A tail call may be given an argument's address, but not a local's.
        for (Instruction &instruction : instructions(function)) {
            if (auto *call = dyn_cast<CallInst>(&instruction);
                call != nullptr && !call->isMustTailCall()) {
                call->setTailCall(false);
            }
        }
    }
}

Chosen choose(Function &function, const StackSafetyGlobalInfo &safety, BoundsCounts &counts)
{
    const DataLayout &layout = function.getDataLayout();
    Chosen chosen;
    for (Instruction &instruction : instructions(function)) {
        auto *local = dyn_cast<AllocaInst>(&instruction);
        if (local == nullptr) {
            continue;
        }
        std::optional<TypeSize> size = local->getAllocationSize(layout);
        if (marksStack(*local) ||
            staysInPlace(*local, size.value_or(TypeSize::getZero()), layout) ||
            safety.isSafe(*local)) {
            counts["locals proved safe"]++;
        } else if (mustStayInFrame(*local)) {
            counts["locals left alone, as code generation must see them"]++;
        } else {
            (local->isStaticAlloca() ? chosen.fixed : chosen.varying).push_back(local);
            counts["locals bounded"]++;
        }
    }
    return chosen;
}

// The entry block is about to be split, and an alloca is fixed only while it is in that block.
// Returns a mark that follows them all.
Instruction *gatherFixedAllocas(Function &function)
{
    BasicBlock &block = function.getEntryBlock();
    IRBuilder<> builder(&block, block.begin());
    builder.SetCurrentDebugLocation(DebugLoc());
    Instruction *mark = builder.CreateIntrinsic(Intrinsic::donothing, {}, {});
    for (Instruction &instruction : make_early_inc_range(block)) {
        auto *local = dyn_cast<AllocaInst>(&instruction);
        if (local != nullptr && local->isStaticAlloca()) {
            local->moveBefore(mark);
        }
    }
    return mark;
}

Place relocate(AllocaInst &local, Instruction *before)
{
    SmallVector<Use *> uses(make_pointer_range(local.uses()));
    SmallVector<DbgVariableIntrinsic *> intrinsics; // passes see none: all have become records
    SmallVector<DbgVariableRecord *> records;
    bool isFixed = local.isStaticAlloca();
    if (isFixed) {
        redirectDebugger(local);
    }
    findDbgUsers(intrinsics, &local, &records);

    local.setAlignment(std::max(local.getAlign(), Align(leastSpacing)));
    Place place = locateLocal(before, &local);
    for (Use *use : uses) {
        if (!cast<Instruction>(use->getUser())->isLifetimeStartOrEnd()) {
            use->set(place.pointer);
        }
    }
    for (DbgVariableRecord *record : records) {
        if (!isFixed || !record->isDbgDeclare()) {
            record->replaceVariableLocationOp(&local, place.pointer, /*AllowEmpty=*/true);
        }
    }
    return place;
}

void boundFixed(ArrayRef<AllocaInst *> locals, Instruction *entry, Names &names)
{
    Function &function = *entry->getFunction();
    Canary canary = function.hasStackProtectorFnAttr() ? Canary::Checked : Canary::None;
    std::vector<Scope> scopes = findScopes(locals, entry);
    for (const Scope &scope : scopes) {
        Constant *name = names.of(*scope.local);
        Value *size = ConstantInt::get(
            Type::getInt64Ty(function.getContext()),
            scope.local->getAllocationSize(function.getDataLayout()).value_or(TypeSize::getZero()));
        Place place = relocate(*scope.local, scope.located);
        for (Instruction *before : scope.opened) {
            openLocal(before, place, size, name, canary);
        }
        for (Instruction *before : scope.closed) {
            closeLocal(before, place, size, canary);
        }
    }
}

// These end when the stack pointer rises again.
void boundVarying(ArrayRef<AllocaInst *> locals, ArrayRef<Constant *> names, Instruction *entry)
{
    Function &function = *entry->getFunction();
    SmallVector<IntrinsicInst *> restores;
    for (Instruction &instruction : instructions(function)) {
        auto *call = dyn_cast<IntrinsicInst>(&instruction);
        if (call != nullptr && call->getIntrinsicID() == Intrinsic::stackrestore) {
            restores.push_back(call);
        }
    }
    for (const auto &[local, name] : zip(locals, names)) {
        Instruction *next = local->getNextNode();
        IRBuilder<> builder(next);
        Value *size = builder.CreateMul(
            builder.CreateZExtOrTrunc(local->getArraySize(), builder.getInt64Ty()),
            builder.getInt64(function.getDataLayout().getTypeAllocSize(local->getAllocatedType())));
        openLocal(next, relocate(*local, next), size, name, Canary::None);
    }
    for (IntrinsicInst *restore : restores) {
        closeUpTo(restore, restore->getArgOperand(0));
    }
    Value *atEntry = IRBuilder<>(entry).CreateStackSave();
    for (Instruction *exit : findExits(function)) {
        closeUpTo(exit, atEntry);
    }
}

void eraseMarks(Function &function, Instruction *entry)
{
    entry->eraseFromParent();
    for (Instruction &instruction : make_early_inc_range(instructions(function))) {
        if (instruction.isLifetimeStartOrEnd() && isa<PoisonValue>(instruction.getOperand(1))) {
            instruction.eraseFromParent();
        }
    }
}

void boundChosen(Function &function, Chosen chosen, Names &names)
{
    Instruction *entry = gatherFixedAllocas(function);
    SmallVector<Constant *> varyingNames;
    for (AllocaInst *local : chosen.varying) {
        varyingNames.push_back(names.of(*local));
    }
    // Those whose size varies have no canary of their own, so one lies between them and the
    // caller's.
    if (!chosen.varying.empty() && function.hasStackProtectorFnAttr()) {
        chosen.fixed.push_back(
            new AllocaInst(Type::getInt8Ty(function.getContext()), 0, "", entry));
    }
    if (!chosen.fixed.empty()) {
        boundFixed(chosen.fixed, entry, names);
    }
    if (!chosen.varying.empty()) {
        boundVarying(chosen.varying, varyingNames, entry);
    }
    eraseMarks(function, entry);
}

} // namespace

void boundLocals(Module &module, ModuleAnalysisManager &analyses, BoundsCounts &counts)
{
    SmallVector<Function *> functions(make_pointer_range(make_filter_range(module, mayBound)));
    for (Function *function : functions) {
        copyExposedArguments(*function);
    }
    analyses.invalidate(module, PreservedAnalyses::none());
    const StackSafetyGlobalInfo &safety = analyses.getResult<StackSafetyGlobalAnalysis>(module);
    // The analysis reads every function when it is first asked, so none may change before.
    std::vector<Chosen> choices;
    for (Function *function : functions) {
        choices.push_back(choose(*function, safety, counts));
    }
    Names names(module);
    for (const auto &[function, chosen] : zip(functions, choices)) {
        if (!chosen.fixed.empty() || !chosen.varying.empty()) {
            boundChosen(*function, chosen, names);
            function->addFnAttr(doneAttribute);
        }
    }
}

} // namespace riffle
