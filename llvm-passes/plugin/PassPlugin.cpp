// What opt, clang and lld call when they load the pass plugin.
#include "cfi/Cfi.h"
#include "late-structs/LateStructs.h"
#include "metadata/Metadata.h"
#include "randomize/Randomize.h"

#include "llvm/Passes/PassPlugin.h"

namespace {

void registerPasses(llvm::PassBuilder &builder)
{
    riffle::registerLateStructPasses(builder);
    riffle::registerMetadataPasses(builder);
    riffle::registerControlFlowPasses(builder); // its tables must get shifted entries too
    riffle::registerRandomizingPasses(builder);
}

} // namespace

extern "C" LLVM_ATTRIBUTE_WEAK llvm::PassPluginLibraryInfo llvmGetPassPluginInfo()
{
    return {LLVM_PLUGIN_API_VERSION, "riffle", "1", registerPasses};
}
