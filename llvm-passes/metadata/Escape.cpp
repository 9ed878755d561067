// Follows an address through the whole program. Most functions are only called and most strings
// only printed, so no state can point to them, and leaving them out keeps the metadata small.
#include "Escape.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace riffle {

using Aliases = SmallSetVector<const Value *, 16>;

static bool mayCallStore(const CallBase &call, const Use &use, Aliases &aliases)
{
    if (call.isCallee(&use)) {
        return false;
    }
    if (!call.isArgOperand(&use)) {
        return true;
    }
    unsigned position = call.getArgOperandNo(&use);
    if (call.doesNotCapture(position)) {
        return false;
    }
    const Function *callee = call.getCalledFunction();
    if (callee == nullptr || !callee->hasExactDefinition() || position >= callee->arg_size()) {
        return true;
    }
    aliases.insert(callee->getArg(position));
    return false;
}

static bool mayStore(const Use &use, Aliases &aliases)
{
    const User *user = use.getUser();

    if (isa<GEPOperator, SelectInst, PHINode>(user)) {
        aliases.insert(user);
        return false;
    }
    if (isa<StoreInst>(user)) {
        return use.getOperandNo() != StoreInst::getPointerOperandIndex();
    }
    if (const auto *call = dyn_cast<CallBase>(user)) {
        return mayCallStore(*call, use, aliases);
    }
    return !isa<LoadInst, ICmpInst>(user);
}

bool mayBeStored(const GlobalValue &global)
{
    Aliases aliases;

    global.removeDeadConstantUsers();
    aliases.insert(&global);
    for (size_t i = 0; i < aliases.size(); i++) {
        if (any_of(aliases[i]->uses(), [&](const Use &use) { return mayStore(use, aliases); })) {
            return true;
        }
    }
    return false;
}

} // namespace riffle
