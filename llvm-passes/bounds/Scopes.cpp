// A local follows its lifetime markers, so that it costs nothing on a path that passes its block
// by. But optimized code may end a lifetime that never began, or load early or late for no purpose.
// Then closing it could be a false alarm, and it stays open for the whole function instead.
#include "bounds/Scopes.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/StackLifetime.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace riffle {
namespace {

enum class Liveness : uint8_t {
    Dead,
    Unsure,
    Live
};

class Lives {
public:
    Lives(const Function &function, ArrayRef<AllocaInst *> locals)
        : locals(locals.begin(), locals.end()),
          may(function, this->locals, StackLifetime::LivenessType::May),
          must(function, this->locals, StackLifetime::LivenessType::Must)
    {
        may.run();
        must.run();
    }

    // The analysis only answers for after an instruction, so it is asked about one that is put
    // there.
    Liveness before(Instruction *instruction, const AllocaInst *local) const
    {
        if (!may.isReachable(instruction)) {
            return Liveness::Live;
        }
        Instruction *mark = IRBuilder<>(instruction).CreateIntrinsic(Intrinsic::donothing, {}, {});
        Liveness liveness = may.isAliveAfter(local, mark) ? Liveness::Unsure : Liveness::Dead;
        liveness = must.isAliveAfter(local, mark) ? Liveness::Live : liveness;
        mark->eraseFromParent();
        return liveness;
    }

private:
    SmallVector<const AllocaInst *> locals;
    StackLifetime may;
    StackLifetime must;
};

struct Users {
    SmallVector<IntrinsicInst *> markers;
    SmallVector<Instruction *> loads;
};

Users usersOf(AllocaInst *local)
{
    Users users;
    SetVector<Instruction *> pointers;
    pointers.insert(local);
    for (size_t next = 0; next < pointers.size(); next++) {
        for (User *user : pointers[next]->users()) {
            auto *instruction = cast<Instruction>(user);
            if (instruction->isLifetimeStartOrEnd()) {
                users.markers.push_back(cast<IntrinsicInst>(instruction));
            } else if (isa<LoadInst>(instruction)) {
                users.loads.push_back(instruction);
            } else if (isa<GetElementPtrInst, PHINode, SelectInst>(instruction)) {
                pointers.insert(instruction);
            }
        }
    }
    return users;
}

// False if it is unsure whether the local is live there.
bool closeIfLive(Scope &scope, Instruction *before, const Lives &lives)
{
    Liveness liveness = lives.before(before, scope.local);
    if (liveness == Liveness::Live) {
        scope.closed.push_back(before);
    }
    return liveness != Liveness::Unsure;
}

bool followMarkers(Scope &scope, const Users &users, ArrayRef<Instruction *> exits,
                   const Lives &lives)
{
    for (IntrinsicInst *marker : users.markers) {
        if (marker->getArgOperand(1) != scope.local) {
            return false;
        }
        if (marker->getIntrinsicID() == Intrinsic::lifetime_start) {
            scope.opened.push_back(marker->getNextNode());
        } else if (!closeIfLive(scope, marker, lives)) {
            return false;
        }
    }
    auto isSafe = [&](Instruction *load) {
        return lives.before(load, scope.local) == Liveness::Live;
    };
    return !scope.opened.empty() &&
           all_of(exits, [&](Instruction *exit) { return closeIfLive(scope, exit, lives); }) &&
           (scope.local->getFunction()->hasOptNone() || all_of(users.loads, isSafe));
}

Instruction *beforeEveryUse(const Scope &scope, const DominatorTree &dominators)
{
    Instruction *common = scope.opened.front();
    auto include = [&](Instruction *user) {
        common = dominators.findNearestCommonDominator(common, user);
    };
    for_each(scope.opened, include);
    for_each(scope.closed, include);
    for (const Use &use : scope.local->uses()) {
        auto *user = cast<Instruction>(use.getUser());
        if (auto *phi = dyn_cast<PHINode>(user)) {
            include(phi->getIncomingBlock(use)->getTerminator());
        } else if (!user->isLifetimeStartOrEnd()) {
            include(user);
        }
    }
    return common;
}

} // namespace

SmallVector<Instruction *> findExits(Function &function)
{
    SmallVector<Instruction *> exits;
    for (BasicBlock &block : function) {
        if (auto *exit = dyn_cast<ReturnInst>(block.getTerminator())) {
            auto *call = dyn_cast_or_null<CallInst>(exit->getPrevNode());
            // Such a call uses no local, unless to copy it for an argument.
            bool isTail = call != nullptr && call->isTailCall() && !isa<IntrinsicInst>(call) &&
                          !call->hasByValArgument();
            exits.push_back(isTail ? cast<Instruction>(call) : exit);
        }
    }
    return exits;
}

std::vector<Scope> findScopes(ArrayRef<AllocaInst *> locals, Instruction *entry)
{
    Function &function = *entry->getFunction();
    SmallVector<Instruction *> exits = findExits(function);
    DominatorTree dominators(function);
    Lives lives(function, locals);
    // A second return from setjmp is an edge that the analysis can't see.
    bool returnsTwice = function.callsFunctionThatReturnsTwice();

    std::vector<Scope> scopes;
    SetVector<Instruction *> unusedMarkers;
    for (AllocaInst *local : locals) {
        Users users = usersOf(local);
        Scope scope = {local, entry, {}, {}};
        if (!returnsTwice && followMarkers(scope, users, exits, lives)) {
            scope.located = beforeEveryUse(scope, dominators);
        } else {
            scope = {local, entry, {entry}, exits};
            unusedMarkers.insert(users.markers.begin(), users.markers.end());
        }
        scopes.push_back(scope);
    }
    // A marker may be where another local opens, so it is only disarmed for now.
    for (Instruction *marker : unusedMarkers) {
        cast<CallInst>(marker)->setArgOperand(1, PoisonValue::get(locals.front()->getType()));
    }
    return scopes;
}

} // namespace riffle
