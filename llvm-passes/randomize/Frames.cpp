// Permutes and pads each function's locals. Code generation ignores the order of allocas, so they
// are merged into one, at offsets that the placer will draw, or else that the seed gives. Scalars
// lie below every buffer, out of the way of an overflow. The merged locals are an array, so a stack
// protector puts its canary above them all.
#include "randomize/Frames.h"

#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace riffle {
namespace {

Frame arrangeSeededFrame(const Function &function, std::vector<AllocaInst *> order,
                         const Settings &settings)
{
    Random random(settings.seed, "frame " + function.getName());
    random.shuffle(order);
    auto rest = order.begin();
    for (Contents contents : {Contents::Scalars, Contents::Unknown}) {
        rest = std::partition(rest, order.end(),
                              [&](const AllocaInst *it) { return contentsOf(it) == contents; });
    }

    Lifetimes lifetimes(function, order);
    Frame frame;
    std::vector<uint64_t> ends; // of the padding that follows each local
    for (AllocaInst *local : order) {
        uint64_t offset = 0;
        for (const auto &[earlier, end] : zip(frame.locals, ends)) {
            if (!lifetimes.mayShareBytes(local, earlier.original)) {
                offset = std::max(offset, end);
            }
        }
        frame.sharesBytes |= offset < frame.size;
        offset = alignTo(offset, local->getAlign());
        uint64_t padding = settings.padding.draw(random, bytesOf(local), local->getAlign().value());
        frame.locals.push_back({local, offset});
        ends.push_back(offset + bytesOf(local) + padding);
        frame.size = std::max(frame.size, ends.back());
        frame.alignment = std::max(frame.alignment, local->getAlign());
    }
    return frame;
}

Value *addressBefore(Instruction *before, AllocaInst *merged, const Local &local, int64_t within)
{
    IRBuilder<> builder(before);
    const auto *number = std::get_if<LateNumber>(&local.offset);
    Value *offset = number != nullptr ? builder.CreatePtrToInt(number->symbol, builder.getInt64Ty())
                                      : builder.getInt64(std::get<uint64_t>(local.offset));
    Value *start = builder.CreateInBoundsPtrAdd(merged, offset);
    return within == 0 ? start : builder.CreatePtrAdd(start, builder.getInt64(within));
}

// Each use computes its address anew, so that it folds into the instruction: one shared by all
// would tie up a register. That goes for members too, since code generation moves no sum with a
// symbol in it from one block to another.
void redirectUses(const Local &local, AllocaInst *merged)
{
    // The local, and then each pointer to a fixed place in it.
    std::vector<std::pair<Instruction *, int64_t>> pointers = {{local.original, 0}};
    for (size_t next = 0; next < pointers.size(); next++) {
        auto [pointer, within] = pointers[next];
        for (User *user : SetVector<User *>(pointer->user_begin(), pointer->user_end())) {
            auto *member = dyn_cast<GetElementPtrInst>(user);
            APInt offset(merged->getDataLayout().getIndexTypeSizeInBits(merged->getType()), within);
            if (member != nullptr && member->getType()->isPointerTy() &&
                member->accumulateConstantOffset(merged->getDataLayout(), offset)) {
                pointers.emplace_back(member, offset.getSExtValue());
            } else if (auto *phi = dyn_cast<PHINode>(user)) {
                for (BasicBlock *from : phi->blocks()) {
                    if (phi->getIncomingValueForBlock(from) == pointer) {
                        phi->setIncomingValueForBlock(
                            from, addressBefore(from->getTerminator(), merged, local, within));
                    }
                }
            } else {
                auto *instruction = cast<Instruction>(user);
                user->replaceUsesOfWith(pointer, addressBefore(instruction, merged, local, within));
            }
        }
    }
    for (const auto &[member, within] : reverse(drop_begin(pointers))) {
        salvageDebugInfo(*member);
        member->eraseFromParent();
    }
}

void redirectDebugRecords(const Local &local, AllocaInst *merged)
{
    SmallVector<uint64_t> addition;
    if (const auto *number = std::get_if<LateNumber>(&local.offset)) {
        addition = number->debugAddition();
    } else {
        DIExpression::appendOffset(addition,
                                   static_cast<int64_t>(std::get<uint64_t>(local.offset)));
    }

    SmallVector<DbgVariableIntrinsic *> intrinsics; // passes see none: all have become records
    SmallVector<DbgVariableRecord *> records;
    findDbgUsers(intrinsics, local.original, &records);
    for (DbgVariableRecord *record : records) {
        if (record->isDbgAssign() && record->getAddress() == local.original) {
            record->setAddressExpression(
                DIExpression::appendOpsToArg(record->getAddressExpression(), addition, 0));
        }
        // Either the variable lies at that address, or it is a pointer that holds it.
        bool isValue = !record->isDbgDeclare() && !record->getExpression()->startsWithDeref();
        for (unsigned number = 0; number < record->getNumVariableLocationOps(); number++) {
            if (record->getVariableLocationOp(number) == local.original) {
                record->setExpression(DIExpression::appendOpsToArg(record->getExpression(),
                                                                   addition, number, isValue));
            }
        }
    }
    local.original->replaceAllUsesWith(merged);
}

// Lifetimes would now apply to the whole frame, and two locals that share bytes do alias.
void dropStaleFacts(Function &function, const Frame &frame)
{
    for (Instruction &instruction : make_early_inc_range(instructions(function))) {
        if (instruction.isLifetimeStartOrEnd()) {
            instruction.eraseFromParent();
        } else if (frame.sharesBytes) {
            instruction.setAAMetadata(AAMDNodes());
        }
    }
}

bool mustStayAnAlloca(const AllocaInst &local)
{
    return local.isSwiftError() || any_of(local.users(), [](const User *user) {
               const auto *call = dyn_cast<IntrinsicInst>(user);
               return call != nullptr && is_contained({Intrinsic::localescape, Intrinsic::gcroot,
                                                       Intrinsic::stackprotector},
                                                      call->getIntrinsicID());
           });
}

std::vector<AllocaInst *> fixedLocals(Function &function, Statistics &statistics)
{
    std::vector<AllocaInst *> locals;
    for (Instruction &instruction : instructions(function)) {
        auto *local = dyn_cast<AllocaInst>(&instruction);
        if (local == nullptr) {
            continue;
        }
        if (!local->isStaticAlloca()) {
            statistics["locals left alone, as their size varies"]++;
        } else if (mustStayAnAlloca(*local)) {
            statistics["locals left alone, as code generation must see them"]++;
        } else {
            locals.push_back(local);
        }
    }
    return locals;
}

void mergeLocals(Function &function, ArrayRef<AllocaInst *> locals, const Frame &frame)
{
    dropStaleFacts(function, frame);
    IRBuilder<> builder(&function.getEntryBlock().front());
    AllocaInst *merged =
        builder.CreateAlloca(ArrayType::get(builder.getInt8Ty(), frame.size), nullptr, "frame");
    merged->setAlignment(frame.alignment);
    // Optimized code's debugging records find their variable's memory by this mark.
    merged->mergeDIAssignID(std::vector<const Instruction *>(locals.begin(), locals.end()));
    for (const Local &local : frame.locals) {
        redirectUses(local, merged);
        redirectDebugRecords(local, merged);
        local.original->eraseFromParent();
    }
}

} // namespace

Lifetimes::Lifetimes(const Function &function, ArrayRef<AllocaInst *> locals)
    : locals(locals.begin(), locals.end()),
      analysis(function, this->locals, StackLifetime::LivenessType::May),
      returnsTwice(function.callsFunctionThatReturnsTwice())
{
    analysis.run();
}

// A second return from setjmp is an edge that the analysis can't see.
bool Lifetimes::mayShareBytes(const AllocaInst *one, const AllocaInst *other) const
{
    return !returnsTwice && !analysis.getLiveRange(one).overlaps(analysis.getLiveRange(other));
}

uint64_t bytesOf(const AllocaInst *local)
{
    TypeSize size = local->getAllocationSize(local->getDataLayout()).value_or(TypeSize::getZero());
    return std::max<uint64_t>(size, 1);
}

void randomizeFrames(Module &module, const Settings &settings, Statistics &statistics)
{
    NumberTable numbers(module);
    for (Function &function : module) {
        std::vector<AllocaInst *> locals = fixedLocals(function, statistics);
        if (locals.empty()) {
            continue;
        }
        std::optional<Frame> frame;
        if (settings.isPlaced) {
            frame = arrangeLateFrame(function, locals, settings.padding, numbers);
            statistics[frame ? "frames left to the placer" : "frames too large for the placer"]++;
        }
        if (!frame) {
            frame = arrangeSeededFrame(function, locals, settings);
        }
        mergeLocals(function, locals, *frame);
        statistics["frames randomized"]++;
        statistics["locals permuted"] += locals.size();
        statistics["bytes of frames"] += frame->size;
    }
}

} // namespace riffle
