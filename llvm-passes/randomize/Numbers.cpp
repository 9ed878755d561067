#include "randomize/Numbers.h"

#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/IR/Constants.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace riffle {
namespace {

constexpr unsigned addressBits = 64;

bool isLateNumber(const GlobalVariable &variable)
{
    return variable.getName().starts_with(PLACER_NUMBER_PREFIX);
}

// It is weak, or LLVM would take it for nonzero. It has no alignment, or LLVM would take its low
// bits for zero. Its range lets it be an instruction's displacement, in spite of -fPIE.
GlobalVariable *declareNumber(Module &module, unsigned row, bool fillsWord)
{
    LLVMContext &context = module.getContext();
    auto *symbol = new GlobalVariable(module, ArrayType::get(Type::getInt8Ty(context), 0),
                                      /*isConstant=*/false, GlobalValue::ExternalWeakLinkage,
                                      nullptr, PLACER_NUMBER_PREFIX + Twine(row));
    symbol->setVisibility(GlobalValue::HiddenVisibility);

    ConstantRange range = ConstantRange::getFull(addressBits);
    if (!fillsWord) {
        range = ConstantRange(APInt::getZero(addressBits), APInt(addressBits, PLACER_OFFSET_LIMIT));
    }
    auto bound = [&](const APInt &value) {
        return ConstantAsMetadata::get(ConstantInt::get(context, value));
    };
    symbol->setMetadata(LLVMContext::MD_absolute_symbol,
                        MDNode::get(context, {bound(range.getLower()), bound(range.getUpper())}));
    return symbol;
}

} // namespace

// DW_OP_not keeps LLVM from folding a member's offset into the mark. It also makes the address a
// wild one, so a debugger that is given the file unbound reports an error, and not a wrong value.
SmallVector<uint64_t> LateNumber::debugAddition() const
{
    return {dwarf::DW_OP_constu, PLACER_DEBUG_MARK << PLACER_DEBUG_ROW_BITS | row, dwarf::DW_OP_not,
            dwarf::DW_OP_plus};
}

NumberTable::NumberTable(Module &module)
    : module(module), rows(count_if(module.globals(), isLateNumber))
{
}

LateNumber NumberTable::add(const placer_number &number)
{
    module.appendModuleInlineAsm(
        formatv(".pushsection {0},\"\",@{1:x}\n.long {2}, {3}, {4}, {5}, {6}, {7}\n.popsection",
                PLACER_NUMBERS_SECTION, PLACER_NUMBERS_TYPE, number.kind, number.rank, number.start,
                number.step, number.positions, number.size)
            .str());
    unsigned row = rows++;
    return {declareNumber(module, row, number.kind == PLACER_CYCLE), row};
}

} // namespace riffle
