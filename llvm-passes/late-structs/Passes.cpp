// These need no option: they find nothing to do in a file without late-bound structs.
#include "late-structs/LateStructs.h"

#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/Scalar/SROA.h"

using namespace llvm;

namespace riffle {
namespace {

struct LowerStructsPass : PassInfoMixin<LowerStructsPass> {
    static PreservedAnalyses run(Module &module, ModuleAnalysisManager & /*analyses*/)
    {
        bool hasAccesses = lowerMemberAccesses(module);
        if (!hideInitialData(module) && !hasAccesses) {
            return PreservedAnalyses::all();
        }
        module.appendModuleInlineAsm(unboundGuard);
        return PreservedAnalyses::none();
    }

    static bool isRequired()
    {
        return true;
    }
};

struct PrivateLocalsPass : PassInfoMixin<PrivateLocalsPass> {
    static PreservedAnalyses run(Function &function, FunctionAnalysisManager &analyses)
    {
        if (!fixPrivateLocals(function)) {
            return PreservedAnalyses::all();
        }
        SROAPass(SROAOptions::PreserveCFG).run(function, analyses);
        PreservedAnalyses preserved;
        preserved.preserveSet<CFGAnalyses>();
        return preserved;
    }
};

} // namespace

void registerLateStructPasses(PassBuilder &builder)
{
    builder.registerPipelineStartEPCallback(
        [](ModulePassManager &passes, OptimizationLevel) { passes.addPass(LowerStructsPass()); });
    builder.registerPeepholeEPCallback([](FunctionPassManager &passes, OptimizationLevel) {
        passes.addPass(PrivateLocalsPass());
    });
}

} // namespace riffle
