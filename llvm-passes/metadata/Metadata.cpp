// Hooks the two halves of the metadata transformation into the pipelines.
#include "Metadata.h"

#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/CommandLine.h"

using namespace llvm;

namespace riffle {

static cl::opt<bool> isEnabled("riffle-metadata", cl::desc("Describe state, for migration"));

void registerMetadataPasses(PassBuilder &builder)
{
    builder.registerPipelineStartEPCallback([](ModulePassManager &passes, OptimizationLevel) {
        if (isEnabled) {
            passes.addPass(MarkStatePass());
        }
    });
    builder.registerFullLinkTimeOptimizationEarlyEPCallback(
        [](ModulePassManager &passes, OptimizationLevel) {
            if (isEnabled) {
                passes.addPass(EmitMetadataPass());
            }
        });
    builder.registerPipelineParsingCallback(
        [](StringRef name, ModulePassManager &passes, ArrayRef<PassBuilder::PipelineElement>) {
            if (name == "riffle-mark-state") {
                passes.addPass(MarkStatePass());
            } else if (name == "riffle-emit-metadata") {
                passes.addPass(EmitMetadataPass());
            } else {
                return false;
            }
            return true;
        });
}

} // namespace riffle
