// The metadata transformation, which lets one build take over the state of another.
#ifndef RIFFLE_METADATA_METADATA_H
#define RIFFLE_METADATA_METADATA_H

#include "llvm/IR/PassManager.h"

namespace llvm {
class PassBuilder;
}

namespace riffle {

// On each file, before any optimization: names and pins its state, and types its allocations.
struct MarkStatePass : llvm::PassInfoMixin<MarkStatePass> {
    static llvm::PreservedAnalyses run(llvm::Module &module, llvm::ModuleAnalysisManager &);
    static bool isRequired()
    {
        return true;
    }
};

// On the linked program, before it is optimized: checks the state, and describes it.
struct EmitMetadataPass : llvm::PassInfoMixin<EmitMetadataPass> {
    static llvm::PreservedAnalyses run(llvm::Module &module, llvm::ModuleAnalysisManager &analyses);
    static bool isRequired()
    {
        return true;
    }
};

// They run under -riffle-metadata, or in opt as riffle-mark-state and riffle-emit-metadata.
void registerMetadataPasses(llvm::PassBuilder &builder);

} // namespace riffle

#endif
