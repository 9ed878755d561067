// Recognizes objects that no code can overrun, where LLVM's own analysis of stack safety can't:
// globals, arguments, and locals whose address only measures the stack.
#include "bounds/Bounds.h"

#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace riffle {
namespace {

constexpr uint64_t argumentListBytes = 24; // of a va_list

// Programs find which stack they are on by comparing such an address. A constant distance is how a
// component's metadata finds a variable.
bool onlyCompares(const User &user)
{
    return isa<ICmpInst>(user) ||
           (isa<PtrToIntOperator>(user) && all_of(user.users(), [](const User *next) {
                return isa<ICmpInst>(next) || (isa<ConstantExpr>(next) && isa<SubOperator>(next));
            }));
}

std::optional<uint64_t> bytesPassed(const CallBase &call, const Use &use, const DataLayout &layout)
{
    if (call.isLifetimeStartOrEnd()) {
        return 0;
    }
    if (isa<VAStartInst, VAEndInst, VACopyInst>(call)) {
        return argumentListBytes;
    }
    if (const auto *fill = dyn_cast<MemIntrinsic>(&call)) {
        const auto *length = dyn_cast<ConstantInt>(fill->getLength());
        return length != nullptr ? std::optional(length->getZExtValue()) : std::nullopt;
    }
    if (!call.isArgOperand(&use)) {
        return std::nullopt;
    }
    unsigned number = call.getArgOperandNo(&use);
    Type *type =
        call.isInlineAsm() ? call.getParamElementType(number) : call.getParamByValType(number);
    return type != nullptr && type->isSized()
               ? std::optional<uint64_t>(layout.getTypeStoreSize(type))
               : std::nullopt;
}

// How many bytes this use of a pointer touches, if that is all it does.
std::optional<uint64_t> bytesTouched(const Use &use, const DataLayout &layout)
{
    const User *user = use.getUser();
    if (isa<LoadInst>(user)) {
        return layout.getTypeStoreSize(user->getType());
    }
    if (const auto *store = dyn_cast<StoreInst>(user)) {
        if (use.getOperandNo() == StoreInst::getPointerOperandIndex()) {
            return layout.getTypeStoreSize(store->getValueOperand()->getType());
        }
    } else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(user) && use.getOperandNo() == 0) {
        return layout.getTypeStoreSize(user->getOperand(1)->getType());
    } else if (const auto *call = dyn_cast<CallBase>(user)) {
        return bytesPassed(*call, use, layout);
    }
    return onlyCompares(*user) ? std::optional<uint64_t>(0) : std::nullopt;
}

} // namespace

bool marksStack(const AllocaInst &local)
{
    auto isMarking = [](const User *user) {
        if (const auto *store = dyn_cast<StoreInst>(user)) {
            return !isa<AllocaInst>(store->getPointerOperand());
        }
        return isa<PtrToIntInst, ICmpInst>(user) || cast<Instruction>(user)->isLifetimeStartOrEnd();
    };
    return local.getAllocatedType()->isIntegerTy(CHAR_BIT) && local.isStaticAlloca() &&
           !local.isArrayAllocation() && all_of(local.users(), isMarking);
}

bool staysInPlace(const Value &object, uint64_t size, const DataLayout &layout)
{
    SmallVector<std::pair<const Value *, uint64_t>> pointers = {{&object, 0}};
    while (!pointers.empty()) {
        auto [pointer, within] = pointers.pop_back_val();
        for (const Use &use : pointer->uses()) {
            const auto *member = dyn_cast<GEPOperator>(use.getUser());
            APInt offset(layout.getIndexTypeSizeInBits(pointer->getType()), within);
            if (member != nullptr && member->getType()->isPointerTy() &&
                member->accumulateConstantOffset(layout, offset)) {
                pointers.emplace_back(member, offset.getZExtValue());
                continue;
            }
            std::optional<uint64_t> bytes = bytesTouched(use, layout);
            if (!bytes || within > size || *bytes > size - within) {
                return false;
            }
        }
    }
    return true;
}

} // namespace riffle
