// Permutes and pads each function's locals. Code generation ignores the order of allocas, so they
// are merged into one, at chosen offsets. Scalars lie below every buffer, out of the way of an
// overflow. Locals that are never live together may share bytes, as they would have without us.
// The merged locals are an array, so a stack protector puts its canary above them all.
#include "randomize/Randomize.h"

#include "llvm/Analysis/StackLifetime.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace riffle {
namespace {

struct Local {
    AllocaInst *original;
    uint64_t offset;
    uint64_t end; // of its padding, which follows it
};

struct Frame {
    std::vector<Local> locals;
    uint64_t size = 0;
    Align alignment;
    bool sharesBytes = false;
};

Frame arrangeFrame(Function &function, std::vector<AllocaInst *> order, const Settings &settings)
{
    Random random(settings.seed, "frame " + function.getName());
    random.shuffle(order);
    auto rest = order.begin();
    for (Contents contents : {Contents::Scalars, Contents::Unknown}) {
        rest = std::partition(rest, order.end(),
                              [&](const AllocaInst *it) { return contentsOf(it) == contents; });
    }

    std::vector<const AllocaInst *> analysed(order.begin(), order.end());
    StackLifetime lifetimes(function, analysed, StackLifetime::LivenessType::May);
    lifetimes.run();
    // A second return from setjmp is an edge that the analysis can't see.
    bool mayShare = !function.callsFunctionThatReturnsTwice();

    Frame frame;
    for (AllocaInst *local : order) {
        uint64_t offset = 0;
        for (const Local &earlier : frame.locals) {
            if (!mayShare ||
                lifetimes.getLiveRange(local).overlaps(lifetimes.getLiveRange(earlier.original))) {
                offset = std::max(offset, earlier.end);
            }
        }
        frame.sharesBytes |= offset < frame.size;
        offset = alignTo(offset, local->getAlign());
        uint64_t size =
            local->getAllocationSize(function.getDataLayout()).value_or(TypeSize::getZero());
        uint64_t padding = settings.padding.draw(random, size, local->getAlign().value());
        frame.locals.push_back({local, offset, offset + std::max<uint64_t>(size, 1) + padding});
        frame.size = std::max(frame.size, frame.locals.back().end);
        frame.alignment = std::max(frame.alignment, local->getAlign());
    }
    return frame;
}

Value *addressBefore(Instruction *before, AllocaInst *merged, uint64_t offset)
{
    IRBuilder<> builder(before);
    return builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), merged, offset);
}

// Each use computes the address anew: one shared by all would tie up a register.
void redirectLocal(const Local &local, AllocaInst *merged)
{
    while (!local.original->use_empty()) {
        Use &use = *local.original->use_begin();
        if (auto *phi = dyn_cast<PHINode>(use.getUser())) {
            BasicBlock *from = phi->getIncomingBlock(use);
            phi->setIncomingValueForBlock(
                from, addressBefore(from->getTerminator(), merged, local.offset));
        } else {
            use.set(addressBefore(cast<Instruction>(use.getUser()), merged, local.offset));
        }
    }
    // Only the debugging records are left.
    local.original->replaceAllUsesWith(addressBefore(merged->getNextNode(), merged, local.offset));
    local.original->eraseFromParent();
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

} // namespace

void randomizeFrames(Module &module, const Settings &settings, Statistics &statistics)
{
    for (Function &function : module) {
        std::vector<AllocaInst *> locals = fixedLocals(function, statistics);
        if (locals.empty()) {
            continue;
        }
        Frame frame = arrangeFrame(function, locals, settings);
        dropStaleFacts(function, frame);

        IRBuilder<> builder(&function.getEntryBlock().front());
        AllocaInst *merged =
            builder.CreateAlloca(ArrayType::get(builder.getInt8Ty(), frame.size), nullptr, "frame");
        merged->setAlignment(frame.alignment);
        // Optimized code's debugging records find their variable's memory by this mark.
        merged->mergeDIAssignID(std::vector<const Instruction *>(locals.begin(), locals.end()));
        for (const Local &local : frame.locals) {
            redirectLocal(local, merged);
        }
        statistics["frames randomized"]++;
        statistics["locals permuted"] += locals.size();
        statistics["bytes of frames"] += frame.size;
    }
}

} // namespace riffle
