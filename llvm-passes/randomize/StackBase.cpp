// Lowers the stack once, which moves every frame of the program. Riffle's loaders give each stack a
// random base of its own, so a placed program needs none of this.
//
// The padding is the frame of a new main, which calls the program's. In the program's own main it
// would be given up at a tail call, taken again at each recursion, and break a naked function.
#include "randomize/Randomize.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"

using namespace llvm;

namespace riffle {
namespace {

constexpr uint64_t maxBaseSteps = 4096; // of the stack's alignment

// The result is main to other files and to pointers. Calls from this file pass it by.
Function *takePlaceOf(GlobalValue &main, FunctionType *type)
{
    Function *outer = Function::createWithDefaultAttr(type, main.getLinkage(),
                                                      main.getAddressSpace(), "", main.getParent());
    outer->setVisibility(main.getVisibility());
    outer->setDSOLocal(main.isDSOLocal());
    outer->takeName(&main);
    main.setName("main.body");
    main.setLinkage(GlobalValue::InternalLinkage);
    main.replaceUsesWithIf(outer, takesAddress);
    return outer;
}

void callBelowPadding(Function &outer, GlobalValue &main, uint64_t bytes)
{
    IRBuilder<> builder(BasicBlock::Create(outer.getContext(), "", &outer));
    AllocaInst *padding =
        builder.CreateAlloca(ArrayType::get(builder.getInt8Ty(), bytes), nullptr, "padding");
    // Without a use, it would be deleted.
    auto *useType = FunctionType::get(builder.getVoidTy(), {padding->getType()}, false);
    builder.CreateCall(InlineAsm::get(useType, "", "r", /*hasSideEffects=*/true), {padding});

    SmallVector<Value *> arguments(make_pointer_range(outer.args()));
    CallInst *call = builder.CreateCall(outer.getFunctionType(), &main, arguments);
    call->setIsNoInline();
    builder.CreateRet(call->getType()->isVoidTy() ? nullptr : call);
}

} // namespace

void randomizeStackBase(Module &module, const Settings &settings, Statistics &statistics)
{
    GlobalValue *main = module.getNamedValue("main");
    if (settings.isPlaced || main == nullptr || main->isDeclarationForLinker()) {
        return;
    }
    const auto *body = dyn_cast_or_null<Function>(main->getAliaseeObject());
    if (body == nullptr) {
        statistics["stack bases not moved, as main is no function"]++;
        return;
    }
    Random random(settings.seed, "stack base");
    callBelowPadding(*takePlaceOf(*main, body->getFunctionType()), *main,
                     random.between(1, maxBaseSteps) * stackAlignment);
    statistics["stack bases moved"]++;
}

} // namespace riffle
