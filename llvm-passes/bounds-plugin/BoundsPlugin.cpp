// What clang, lld and opt call when they load RiffleBounds.so. The passes run wherever native code
// is about to be made, so bitcode for a later link stays as it is. It is a plugin of its own
// because all third-party code is built with it, and is built again whenever it changes.
#include "bounds/Bounds.h"

#include "llvm/Passes/PassBuilder.h"
#include "llvm/Passes/PassPlugin.h"

using namespace llvm;

namespace {

bool isCompilingSource; // and not in a link

// An object with both kinds of code comes here twice, and carries its bitcode the second time.
bool isForLaterLink(const Module &module)
{
    return isCompilingSource && module.getModuleFlag("EnableSplitLTOUnit") != nullptr &&
           module.getNamedGlobal("llvm.embedded.object") == nullptr;
}

struct BoundsPass : PassInfoMixin<BoundsPass> {
    bool printsCounts;

    PreservedAnalyses run(Module &module, ModuleAnalysisManager &analyses) const
    {
        if (isForLaterLink(module) || module.getDataLayout().getPointerSize() != sizeof(uint64_t)) {
            return PreservedAnalyses::all();
        }
        riffle::BoundsCounts counts;
        riffle::boundLocals(module, analyses, counts);
        riffle::boundGlobals(module, /*isPlaced=*/false, counts);
        riffle::keepLoadsExact(module);
        for (const auto &[what, count] : counts) {
            (printsCounts ? errs() : nulls()) << "riffle-bounds: " << count << " " << what << "\n";
        }
        return PreservedAnalyses::none();
    }

    static bool isRequired()
    {
        return true;
    }
};

void addPass(ModulePassManager &passes, OptimizationLevel /*level*/)
{
    passes.addPass(BoundsPass{{}, /*printsCounts=*/false});
}

bool addNamedPass(StringRef name, ModulePassManager &passes,
                  ArrayRef<PassBuilder::PipelineElement> /*nested*/)
{
    if (name == "riffle-bounds") {
        passes.addPass(BoundsPass{{}, /*printsCounts=*/true});
    }
    return name == "riffle-bounds";
}

void registerPasses(PassBuilder &builder)
{
    builder.registerPipelineStartEPCallback(
        [](ModulePassManager & /*passes*/, OptimizationLevel /*level*/) {
            isCompilingSource = true;
        });
    builder.registerPipelineParsingCallback(addNamedPass);
    builder.registerOptimizerLastEPCallback(addPass);
    builder.registerFullLinkTimeOptimizationLastEPCallback(addPass);
}

} // namespace

extern "C" LLVM_ATTRIBUTE_WEAK PassPluginLibraryInfo llvmGetPassPluginInfo()
{
    return {LLVM_PLUGIN_API_VERSION, "riffle-bounds", "1", registerPasses};
}
