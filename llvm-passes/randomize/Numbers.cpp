#include "randomize/Numbers.h"
#include "support/LateStruct.h"

#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/IR/Constants.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace riffle {
namespace {

static_assert(LateStruct::sizeLimit == PLACER_OFFSET_LIMIT);

bool isLateNumber(const GlobalVariable &variable)
{
    return variable.getName().starts_with(PLACER_NUMBER_PREFIX);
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
    uint64_t limit = number.kind == PLACER_CYCLE ? 0 : PLACER_OFFSET_LIMIT;
    return {declareNumber(module, PLACER_NUMBER_PREFIX + Twine(row), limit), row};
}

} // namespace riffle
