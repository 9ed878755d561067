// Code generation widens a load as far as its alignment shows that the page goes on. That may pass
// the end of a bounded object. It leaves a volatile load as it is.
#include "bounds/Bounds.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace riffle {
namespace {

constexpr uint64_t widestInteger = 4; // that a narrower one is widened to
constexpr uint64_t narrowestVector = 16;

// A global's own alignment counts too, whatever the load claims.
bool isNearEndOfGlobal(const LoadInst &load, const DataLayout &layout)
{
    APInt offset(layout.getIndexTypeSizeInBits(load.getPointerOperandType()), 0);
    const auto *global = dyn_cast<GlobalVariable>(
        load.getPointerOperand()->stripAndAccumulateConstantOffsets(layout, offset, true));
    return global != nullptr && offset.getZExtValue() % widestInteger == 0 &&
           global->getPointerAlignment(layout) >= widestInteger &&
           (!global->getValueType()->isSized() ||
            offset.getZExtValue() + widestInteger > ownSizeOf(*global));
}

void keepExact(LoadInst &load, const DataLayout &layout)
{
    uint64_t bytes = layout.getTypeStoreSize(load.getType());
    if (load.getType()->isVectorTy()) {
        load.setVolatile(bytes < narrowestVector || !isPowerOf2_64(bytes));
    } else if (bytes < widestInteger) {
        load.setAlignment(std::min(load.getAlign(), Align(widestInteger / 2)));
        load.setVolatile(isNearEndOfGlobal(load, layout));
    }
}

} // namespace

void keepLoadsExact(Module &module)
{
    for (Function &function : module) {
        for (Instruction &instruction : instructions(function)) {
            auto *load = dyn_cast<LoadInst>(&instruction);
            if (load != nullptr && load->isSimple()) {
                keepExact(*load, module.getDataLayout());
            }
        }
    }
}

} // namespace riffle
