// The usual path is a few instructions in line. The rare ones call helpers that each module
// carries, so that compiled code needs no library.
#include "bounds/LocalCode.h"

#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

#include <riffle/tags.h>

using namespace llvm;

namespace riffle {
namespace {

constexpr unsigned wordBits = 64;
constexpr unsigned windowBits = CTLog2<STACK_END - STACK_START>();
constexpr unsigned regionBits = CTLog2<STACK_REGION_BYTES>();
constexpr unsigned localsBits = regionBits + LOCALS_SCALE_BITS;
static_assert(STACK_START % (STACK_END - STACK_START) == 0 &&
              LOCALS_START % (LOCALS_END - LOCALS_START) == 0);

// The word after a local is the program's canary with these bits changed, so no byte is surely
// zero.
constexpr uint64_t canaryChange = 0xa5a5a5a5a5a5a5a5;

// locals_address, with no constant that needs a register.
Value *scaled(IRBuilder<> &builder, Value *address)
{
    Value *high = builder.CreateOr(builder.CreateShl(address, wordBits - regionBits),
                                   LOCALS_START >> localsBits);
    return builder.CreateIntrinsic(builder.getInt64Ty(), Intrinsic::fshr,
                                   {high, high, builder.getInt64(wordBits - localsBits)});
}

// Continues in a new block that runs only if the condition holds, which is rare.
void enterRarely(IRBuilder<> &builder, Value *condition)
{
    builder.SetInsertPoint(
        SplitBlockAndInsertIfThen(condition, builder.GetInsertPoint(), /*Unreachable=*/false,
                                  MDBuilder(builder.getContext()).createUnlikelyBranchWeights()));
}

void returnIf(IRBuilder<> &builder, Value *condition, Value *result)
{
    Function *function = builder.GetInsertBlock()->getParent();
    BasicBlock *leave = BasicBlock::Create(builder.getContext(), "", function);
    BasicBlock *rest = BasicBlock::Create(builder.getContext(), "", function);
    builder.CreateCondBr(condition, leave, rest);
    builder.SetInsertPoint(leave);
    builder.CreateRet(result); // which may be null, for none
    builder.SetInsertPoint(rest);
}

using HelperBody = void (*)(IRBuilder<> &builder, Function &helper);

// Helpers keep their caller's registers, so the usual path pays nothing for them.
Value *callHelper(IRBuilder<> &caller, StringRef name, Type *result, ArrayRef<Value *> words,
                  HelperBody writeBody)
{
    Module &module = *caller.GetInsertBlock()->getModule();
    Function *helper = module.getFunction(name);
    if (helper == nullptr) {
        SmallVector<Type *> types(words.size(), caller.getInt64Ty());
        helper = Function::Create(FunctionType::get(result, types, /*isVarArg=*/false),
                                  GlobalValue::LinkOnceODRLinkage, name, module);
        helper->setVisibility(GlobalValue::HiddenVisibility);
        helper->setComdat(module.getOrInsertComdat(name));
        helper->setCallingConv(CallingConv::PreserveMost);
        helper->addFnAttr(Attribute::NoUnwind);
        helper->addFnAttr(Attribute::NoInline);
        helper->addFnAttr("frame-pointer", "all");
        IRBuilder<> builder(BasicBlock::Create(module.getContext(), "", helper));
        writeBody(builder, *helper);
    }
    CallInst *call = caller.CreateCall(helper, words);
    call->setCallingConv(helper->getCallingConv());
    return call;
}

void writeElsewhere(IRBuilder<> &builder, Function &helper)
{
    constexpr StringRef name = "__locals_find_stack";
    Module &module = *helper.getParent();
    Function *find = module.getFunction(name);
    if (find == nullptr) {
        find = Function::Create(helper.getFunctionType(), GlobalValue::ExternalWeakLinkage, name,
                                module);
    }
    Value *stays = builder.CreateOr(helper.getArg(0), 1);
    returnIf(builder, builder.CreateIsNull(find), stays);
    Value *standIn = builder.CreateCall(find, {helper.getArg(0)});
    builder.CreateRet(
        builder.CreateSelect(builder.CreateIsNull(standIn), stays, scaled(builder, standIn)));
}

// The words on both sides of a local. The helper returns at once if that has stayed in its frame.
std::pair<Value *, Value *> canaryWords(IRBuilder<> &builder, Function &helper)
{
    returnIf(builder, builder.CreateTrunc(helper.getArg(0), builder.getInt1Ty()), nullptr);
    Value *start = builder.CreateIntToPtr(helper.getArg(0), builder.getPtrTy());
    return {builder.CreatePtrAdd(start, builder.getInt64(-sizeof(uint64_t))),
            builder.CreatePtrAdd(start, helper.getArg(1))};
}

// The word before is the original, so that the pair outlasts the change of canary at a fork.
void writeSetCanary(IRBuilder<> &builder, Function &helper)
{
    auto [before, after] = canaryWords(builder, helper);
    Value *canary = builder.CreateLoad(
        builder.getInt64Ty(),
        helper.getParent()->getOrInsertGlobal("__stack_chk_guard", builder.getInt64Ty()));
    canary = builder.CreateXor(canary, canaryChange);
    builder.CreateStore(builder.CreateNot(canary), before);
    builder.CreateAlignedStore(canary, after, Align(1));
    builder.CreateRetVoid();
}

void writeCheckCanary(IRBuilder<> &builder, Function &helper)
{
    auto [before, after] = canaryWords(builder, helper);
    returnIf(
        builder,
        builder.CreateICmpEQ(builder.CreateNot(builder.CreateLoad(builder.getInt64Ty(), before)),
                             builder.CreateAlignedLoad(builder.getInt64Ty(), after, Align(1))),
        nullptr);
    builder.CreateCall(
        helper.getParent()->getOrInsertFunction("__stack_chk_fail", builder.getVoidTy()));
    builder.CreateUnreachable();
}

// The bounds-MMU counts the size down to zero, and any other CPU leaves it.
void callIfUnchecked(IRBuilder<> &builder, Value *sizeLeft, StringRef helper,
                     ArrayRef<Value *> words, HelperBody writeBody)
{
    enterRarely(builder, builder.CreateIsNotNull(sizeLeft));
    callHelper(builder, helper, builder.getVoidTy(), words, writeBody);
}

} // namespace

Place locateLocal(Instruction *before, Value *inFrame)
{
    IRBuilder<> builder(before);
    Type *word = builder.getInt64Ty();
    Value *address = builder.CreatePtrToInt(inFrame, word);
    Value *usual = scaled(builder, address);
    BasicBlock *usualPath = builder.GetInsertBlock();

    enterRarely(builder, builder.CreateICmpNE(builder.CreateLShr(address, windowBits),
                                              builder.getInt64(STACK_START >> windowBits)));
    Value *rare = callHelper(builder, "__locals_elsewhere", word, {address}, writeElsewhere);
    BasicBlock *rarePath = builder.GetInsertBlock();

    builder.SetInsertPoint(before);
    PHINode *lines = builder.CreatePHI(word, 2);
    lines->addIncoming(usual, usualPath);
    lines->addIncoming(rare, rarePath);
    return {lines, builder.CreateIntToPtr(builder.CreateAnd(lines, ~1ULL), builder.getPtrTy())};
}

void openLocal(Instruction *before, Place place, Value *size, Constant *name, Canary canary)
{
    IRBuilder<> builder(before);
    Type *word = builder.getInt64Ty();
    auto *type =
        FunctionType::get(StructType::get(word, name->getType()), {word, word, name->getType()},
                          /*isVarArg=*/false);
    Value *left = builder.CreateCall(
        InlineAsm::get(type, LINEOPEN, "={r10},={r11},{ax},0,1,~{memory}", /*hasSideEffects=*/true),
        {place.lines, size, name});
    if (canary == Canary::Checked) {
        callIfUnchecked(builder, builder.CreateExtractValue(left, 0), "__locals_set_canary",
                        {place.lines, size}, writeSetCanary);
    }
}

void closeLocal(Instruction *before, Place place, Value *size, Canary canary)
{
    IRBuilder<> builder(before);
    Type *word = builder.getInt64Ty();
    auto *type = FunctionType::get(word, {word, word}, /*isVarArg=*/false);
    Value *left = builder.CreateCall(
        InlineAsm::get(type, LINECLOSE, "={r10},{ax},0,~{memory}", /*hasSideEffects=*/true),
        {place.lines, size});
    if (canary == Canary::Checked) {
        callIfUnchecked(builder, left, "__locals_check_canary", {place.lines, size},
                        writeCheckCanary);
    }
}

void closeUpTo(Instruction *before, Value *stackPointer)
{
    IRBuilder<> builder(before);
    Type *word = builder.getInt64Ty();
    Value *lowest = builder.CreateStackSave();
    Value *bytes = builder.CreateBinaryIntrinsic(Intrinsic::usub_sat,
                                                 builder.CreatePtrToInt(stackPointer, word),
                                                 builder.CreatePtrToInt(lowest, word));
    Value *size = builder.CreateShl(bytes, LOCALS_SCALE_BITS);
    closeLocal(before, locateLocal(before, lowest), size, Canary::None);
}

// A record of each store would lead to the frame. One record for the whole function replaces them.
void redirectDebugger(AllocaInst &local)
{
    SmallVector<DbgVariableIntrinsic *> intrinsics; // passes see none: all have become records
    SmallVector<DbgVariableRecord *> records;
    findDbgUsers(intrinsics, &local, &records);
    SmallDenseSet<DebugVariable> declared;
    for (DbgVariableRecord *record : records) {
        bool isAssignment = record->isDbgAssign() && record->getAddress() == &local;
        if (!record->isDbgDeclare() && !isAssignment) {
            continue;
        }
        bool isOwn =
            !isAssignment || record->getAssignID() == local.getMetadata(LLVMContext::MD_DIAssignID);
        if (isOwn && declared.insert(DebugVariable(record)).second) {
            SmallVector<uint64_t> scaling = {
                dwarf::DW_OP_constu, STACK_REGION_BYTES - 1, dwarf::DW_OP_and,
                dwarf::DW_OP_constu, LOCALS_SCALE_BITS,      dwarf::DW_OP_shl,
                dwarf::DW_OP_constu, LOCALS_START,           dwarf::DW_OP_or};
            DIExpression *within =
                isAssignment ? record->getAddressExpression() : record->getExpression();
            DIExpression *whole = DIExpression::prependOpcodes(within, scaling);
            if (auto part = record->getExpression()->getFragmentInfo(); part && isAssignment) {
                SmallVector<uint64_t> operations(whole->getElements());
                operations.append(
                    {dwarf::DW_OP_LLVM_fragment, part->OffsetInBits, part->SizeInBits});
                whole = DIExpression::get(local.getContext(), operations);
            }
            local.getParent()->insertDbgRecordAfter(
                DbgVariableRecord::createDVRDeclare(&local, record->getVariable(), whole,
                                                    record->getDebugLoc()),
                &local);
        }
        record->eraseFromParent();
    }
    local.setMetadata(LLVMContext::MD_DIAssignID, nullptr);
}

} // namespace riffle
