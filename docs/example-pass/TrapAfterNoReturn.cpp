// A small hardening pass: a call that must not return is followed by a trap, so that a function
// which returns all the same can't run on into whatever the placer put next.
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Passes/PassPlugin.h"

using namespace llvm;

namespace
{

struct TrapAfterNoReturn : PassInfoMixin<TrapAfterNoReturn> {
    static PreservedAnalyses run(Module &module, ModuleAnalysisManager & /*analyses*/)
    {
        for (Function &function : module) {
            for (BasicBlock &block : function) {
                if (isa<UnreachableInst>(block.getTerminator())) {
                    IRBuilder<> builder(block.getTerminator());
                    builder.CreateIntrinsic(Intrinsic::trap, {}, {});
                }
            }
        }
        return PreservedAnalyses::none();
    }
};

void registerPass(PassBuilder &builder)
{
    builder.registerFullLinkTimeOptimizationLastEPCallback(
        [](ModulePassManager &passes, OptimizationLevel) { passes.addPass(TrapAfterNoReturn()); });
}

} // namespace

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo()
{
    return {LLVM_PLUGIN_API_VERSION, "trap-after-no-return", "1", registerPass};
}
