// Permutes the functions, and puts traps before each. The traps are prefix data, which belongs to
// its function, so that no linker can collect them as unused.
#include "randomize/Randomize.h"

#include "llvm/IR/Constants.h"

using namespace llvm;

namespace riffle {
namespace {

constexpr uint64_t functionAlignment = 16;
constexpr uint64_t meanInstructionBytes = 4;
constexpr uint8_t paddingTrap = 0xcc; // int3

void padFunction(Function &function, const Padding &padding, Random &random, Statistics &statistics)
{
    if (function.hasPrefixData()) {
        statistics["functions not padded, as they have prefix data"]++;
        return;
    }
    // The program may reach it as the start of that section.
    if (function.hasSection()) {
        statistics["functions not padded, as they name their section"]++;
        return;
    }
    uint64_t alignment = std::max(functionAlignment, function.getAlign().valueOrOne().value());
    uint64_t bytes =
        padding.draw(random, function.getInstructionCount() * meanInstructionBytes, alignment);
    if (bytes != 0) {
        std::vector<uint8_t> traps(bytes, paddingTrap);
        function.setPrefixData(ConstantDataArray::get(function.getContext(), traps));
    }
    statistics["bytes of padding"] += bytes;
}

} // namespace

void randomizeFunctions(Module &module, const Settings &settings, Statistics &statistics)
{
    std::vector<Function *> functions;
    for (Function &function : module) {
        if (!function.isDeclarationForLinker()) {
            functions.push_back(&function);
        }
    }

    Random random(settings.seed, "functions");
    random.shuffle(functions);
    auto &list = module.getFunctionList();
    for (Function *function : functions) {
        list.splice(list.end(), list, function->getIterator());
        statistics["functions permuted"]++;
        if (!settings.isPlaced) {
            padFunction(*function, settings.padding, random, statistics);
        }
    }
}

} // namespace riffle
