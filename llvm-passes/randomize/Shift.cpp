// Basic-block shifting: a pointer to a function must not locate the instructions in it.
//
// On its own, the pass opens every function with a jump over traps. That is prologue data, since
// code generation deletes a dummy block. For the placer it does better: each function whose
// address is taken gets a marker, for which the placer makes an entry anywhere in the text, and
// direct calls pay nothing.
#include "randomize/Randomize.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/Support/CommandLine.h"

#include <riffle/placer.h>

using namespace llvm;

namespace riffle {
namespace {

constexpr unsigned defaultMaxShift = 256;
constexpr uint8_t opcodeJump = 0xe9; // jmp rel32
constexpr uint8_t opcodeTrap = 0xcc; // int3
constexpr size_t jumpBytes = 5;

cl::opt<unsigned> maxShiftOption("riffle-max-shift", cl::init(defaultMaxShift),
                                 cl::desc("The most traps that open a function"));
cl::opt<bool> shiftAllOption("riffle-shift-all",
                             cl::desc("Open every function with traps, in a placed program too"));

void openWithTraps(Function &function, const Settings &settings, Statistics &statistics)
{
    if (function.hasPrologueData() || function.hasFnAttribute(Attribute::Naked)) {
        statistics["functions not shifted, as they have a prologue of their own"]++;
        return;
    }
    Random random(settings.seed, "shift " + function.getName());
    uint32_t traps = random.between(1, std::max(1U, maxShiftOption.getValue()));
    std::vector<uint8_t> code(jumpBytes + traps, opcodeTrap);
    code[0] = opcodeJump;
    support::endian::write32le(&code[1], traps);
    function.setPrologueData(ConstantDataArray::get(function.getContext(), code));
    statistics["functions shifted"]++;
}

// The placer knows a function's address by its symbol, but the assembler refers to a local symbol
// through its section, or with no relocation at all. So such references go through the marker.
void markForEntry(Function &function, Statistics &statistics)
{
    bool hasAlias = any_of(function.users(), IsaPred<GlobalAlias>);
    if (function.hasLocalLinkage() && !hasAlias && none_of(function.uses(), takesAddress)) {
        statistics["functions that need no entry, as they are only called"]++;
        return;
    }
    if (function.hasSection()) {
        statistics["functions not shifted, as they name their section"]++;
        return;
    }
    if (function.hasPrefixData()) {
        statistics["functions not shifted, as they have prefix data"]++;
        return;
    }
    // Clang asks for an alignment for each member function, as an odd pointer means `virtual`.
    bool isAligned = function.getAlign().valueOrOne() > 1;
    StringRef prefix = isAligned ? PLACER_ALIGNED_ENTRY_PREFIX : PLACER_ENTRY_PREFIX;
    auto *marker =
        GlobalAlias::create(GlobalValue::ExternalLinkage, prefix + function.getName(), &function);
    marker->setVisibility(GlobalValue::HiddenVisibility);
    if (function.hasLocalLinkage()) {
        function.replaceUsesWithIf(marker, takesAddress);
    }
    statistics["functions given an entry"]++;
}

void bypassLocalAliases(Module &module)
{
    for (GlobalAlias &alias : module.aliases()) {
        auto *function = dyn_cast<Function>(alias.getAliasee()->stripPointerCastsAndAliases());
        if (alias.hasLocalLinkage() && function != nullptr) {
            alias.replaceAllUsesWith(function);
        }
    }
}

} // namespace

bool takesAddress(Use &use)
{
    const auto *call = dyn_cast<CallBase>(use.getUser());
    // A function uses another as its personality, which code generation knows by its own name.
    return (call == nullptr || !call->isCallee(&use)) &&
           !isa<BlockAddress, GlobalAlias, Function>(use.getUser());
}

void shiftBlocks(Module &module, const Settings &settings, Statistics &statistics)
{
    if (settings.isPlaced) {
        bypassLocalAliases(module);
    }
    for (Function &function : module) {
        if (function.isDeclarationForLinker()) {
            continue;
        }
        if (settings.isPlaced) {
            markForEntry(function, statistics);
        }
        if (!settings.isPlaced || shiftAllOption) {
            openWithTraps(function, settings, statistics);
        }
    }
}

} // namespace riffle
