// Hooks both halves into lld's pipeline. A plugin can add no machine pass to LLVM 19, so the second
// half runs when the assembly printer begins a function.
#include "cfi/Cfi.h"

#include "llvm/CodeGen/AsmPrinter.h"
#include "llvm/CodeGen/AsmPrinterHandler.h"
#include "llvm/MC/MCStreamer.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/CommandLine.h"

#include <mutex>

using namespace llvm;

namespace riffle {
namespace {

cl::opt<bool> callTargetsOption("riffle-call-targets",
                                cl::desc("Let an indirect call reach only functions of its type"));
cl::opt<bool> shadowStackOption("riffle-shadow-stack",
                                cl::desc("Let a function return only to its caller"));
cl::opt<bool> oneThreadOption(
    "riffle-one-thread",
    cl::desc("The program has no threads or signals, and its stack never outlives its code"));

constexpr StringLiteral hasTablesFlag = "riffle-call-targets";

class MachineChecks : public AsmPrinterHandler {
    void beginFunction(const MachineFunction *printed) override
    {
        auto &function = const_cast<MachineFunction &>(*printed);
        if (shadowStackOption) {
            checkReturns(function, oneThreadOption);
        }
        if (function.getFunction().getParent()->getModuleFlag(hasTablesFlag) != nullptr) {
            checkCalls(function);
        }
    }
    void endFunction(const MachineFunction * /*printed*/) override
    {
    }
    void endModule() override
    {
    }
};

Target stockTarget;

AsmPrinter *makePrinter(TargetMachine &machine, std::unique_ptr<MCStreamer> &&streamer)
{
    AsmPrinter *printer = stockTarget.createAsmPrinter(machine, std::move(streamer));
    printer->addAsmPrinterHandler(std::make_unique<MachineChecks>());
    return printer;
}

void hookPrinter()
{
    std::string error;
    auto *target = const_cast<Target *>(TargetRegistry::lookupTarget("x86_64-unknown-elf", error));
    stockTarget = *target;
    TargetRegistry::RegisterAsmPrinter(*target, makePrinter);
}

bool isPlaced()
{
    const cl::Option *option = cl::getRegisteredOptions().lookup("riffle-placed");
    return option != nullptr && option->getNumOccurrences() != 0;
}

struct ControlFlowPass : PassInfoMixin<ControlFlowPass> {
    static PreservedAnalyses run(Module &module, ModuleAnalysisManager & /*analyses*/)
    {
        // In a placed program, kCFI's own checks would read code and stop entries from shifting.
        bool hasMarks = module.getModuleFlag("kcfi") != nullptr && isPlaced();
        bool checksCalls =
            callTargetsOption.getNumOccurrences() != 0 ? callTargetsOption : hasMarks;
        if (checksCalls || shadowStackOption) {
            refuseUncheckableCalls(module);
        }
        if (checksCalls) {
            removeIndirectJumps(module);
            listCallTargets(module);
            module.addModuleFlag(Module::Override, hasTablesFlag, 1);
        } else if (hasMarks) {
            forgetCallTypes(module);
        } else if (!shadowStackOption) {
            return PreservedAnalyses::all();
        }
        static std::once_flag once;
        std::call_once(once, hookPrinter);
        return PreservedAnalyses::none();
    }

    static bool isRequired()
    {
        return true;
    }
};

} // namespace

void registerControlFlowPasses(PassBuilder &builder)
{
    builder.registerFullLinkTimeOptimizationLastEPCallback(
        [](ModulePassManager &passes, OptimizationLevel) { passes.addPass(ControlFlowPass()); });
    builder.registerPipelineParsingCallback(
        [](StringRef name, ModulePassManager &passes, ArrayRef<PassBuilder::PipelineElement>) {
            if (name == "riffle-cfi") {
                passes.addPass(ControlFlowPass());
            }
            return name == "riffle-cfi";
        });
}

} // namespace riffle
