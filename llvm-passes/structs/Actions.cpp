// The Clang plugin's two actions. `riffle-scan` replaces compilation, and writes a file's facts.
// `structs` runs beside compilation and supplies the layouts: by the time there is IR, every size
// and offset is a mere number.
#include "structs/LayoutConsumer.h"
#include "structs/Pins.h"

#include "clang/AST/ASTContext.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendPluginRegistry.h"

using namespace clang;

namespace riffle {
namespace {

class ScanConsumer : public ASTConsumer {
public:
    explicit ScanConsumer(std::unique_ptr<raw_ostream> output) : output(std::move(output))
    {
    }

    void HandleTranslationUnit(ASTContext &context) override
    {
        if (!context.getDiagnostics().hasErrorOccurred()) {
            writeFacts(scanFacts(context), *output);
        }
    }

private:
    std::unique_ptr<raw_ostream> output;
};

class ScanAction : public PluginASTAction {
public:
    std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler,
                                                   StringRef file) override
    {
        auto output = compiler.createDefaultOutputFile(/*Binary=*/false, file, "facts");
        return output ? std::make_unique<ScanConsumer>(std::move(output)) : nullptr;
    }

    bool ParseArgs(const CompilerInstance & /*compiler*/,
                   const std::vector<std::string> & /*arguments*/) override
    {
        return true;
    }
};

class LayoutAction : public PluginASTAction {
public:
    ActionType getActionType() override
    {
        return AddBeforeMainAction;
    }

    bool ParseArgs(const CompilerInstance &compiler,
                   const std::vector<std::string> &arguments) override
    {
        if (arguments.empty()) {
            return false;
        }
        if (llvm::Error error = prepare(arguments)) {
            reportError(compiler.getDiagnostics(), {}, toString(std::move(error)));
            return false;
        }
        return !settings.seed.empty() || isLateBound;
    }

    std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler,
                                                   StringRef /*file*/) override
    {
        if (isLateBound && !compiler.getCodeGenOpts().hasReducedDebugInfo()) {
            reportError(compiler.getDiagnostics(), {}, "late-bound structs need -g");
        }
        // Type-based alias analysis takes members to be in the order of their offsets.
        compiler.getCodeGenOpts().RelaxedAliasing = true;
        return makeLayoutConsumer(std::move(verdicts), settings);
    }

private:
    LayoutSettings settings;
    PinRequests requests;
    std::string factsPath;
    std::string reportPath;
    std::string verdictsPath; // an earlier report, which saves deciding again for each file
    Verdicts verdicts;
    bool isLateBound = false;

    llvm::Error parseArgument(StringRef argument)
    {
        auto [key, value] = argument.split('=');
        if (key == "seed") {
            settings.seed = value;
        } else if (argument == "late-bound") {
            isLateBound = true;
        } else if (key == "facts") {
            factsPath = value;
        } else if (key == "verdicts") {
            verdictsPath = value;
        } else if (key == "report") {
            reportPath = value;
        } else if (key == "pin") {
            requests.tags.emplace_back(value);
        } else if (key == "pin-folder") {
            requests.folders.emplace_back(value);
        } else if (key == "pin-file") {
            requests.fileNames.emplace_back(value);
        } else if (argument == "distinct-addresses") {
            settings.keepsAddressesDistinct = true;
        } else if (key != "padding") {
            return llvm::createStringError("unknown argument '" + argument + "'");
        } else if (std::optional<Padding> padding = Padding::parse(value)) {
            settings.padding = *padding;
        } else {
            return llvm::createStringError(argument + ": expected " + Padding::syntax);
        }
        return llvm::Error::success();
    }

    llvm::Error prepare(const std::vector<std::string> &arguments)
    {
        for (const std::string &argument : arguments) {
            if (llvm::Error error = parseArgument(argument)) {
                return error;
            }
        }
        if (factsPath.empty() == verdictsPath.empty() ||
            (settings.seed.empty() && !isLateBound && reportPath.empty())) {
            return llvm::createStringError(
                "give facts=FILE or verdicts=FILE, and seed=SEED, late-bound or report=FILE");
        }
        if (isLateBound && !settings.seed.empty()) {
            return llvm::createStringError("late-bound structs take no seed");
        }
        if (!verdictsPath.empty()) {
            if (!reportPath.empty() || !requests.tags.empty() || !requests.folders.empty() ||
                !requests.fileNames.empty()) {
                return llvm::createStringError("pins and reports need facts=FILE");
            }
            return readReport(verdictsPath).moveInto(verdicts);
        }
        llvm::Expected<Facts> facts = readFacts(factsPath);
        if (!facts) {
            return facts.takeError();
        }
        if (llvm::Error error = decidePins(*facts, requests).moveInto(verdicts)) {
            return error;
        }
        if (reportPath.empty()) {
            return llvm::Error::success();
        }
        return llvm::writeToOutput(reportPath, [&](raw_ostream &output) {
            writeReport(verdicts, output);
            return llvm::Error::success();
        });
    }
};

const FrontendPluginRegistry::Add<ScanAction> scanAction("riffle-scan",
                                                         "Write a file's facts about structs");
const FrontendPluginRegistry::Add<LayoutAction> layoutAction("structs", "Randomize struct layouts");

} // namespace
} // namespace riffle
