// The Clang plugin's two actions. `riffle-scan` replaces compilation, and writes a file's facts.
// `structs` runs beside compilation and supplies the layouts: by the time there is IR, every size
// and offset is a mere number.
#include "structs/Layout.h"
#include "structs/Pins.h"

#include "clang/AST/ASTContext.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendPluginRegistry.h"
#include "clang/Sema/Sema.h"
#include "clang/Sema/SemaConsumer.h"

using namespace clang;

namespace riffle {
namespace {

void reportError(DiagnosticsEngine &diagnostics, SourceLocation where, const Twine &message)
{
    diagnostics.Report(where, diagnostics.getCustomDiagID(DiagnosticsEngine::Error, "structs: %0"))
        << message.str();
}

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

class LayoutSource : public ExternalASTSource {
public:
    LayoutSource(Verdicts verdicts, LayoutSettings settings)
        : verdicts(std::move(verdicts)), settings(std::move(settings))
    {
    }

    bool layoutRecordType(const RecordDecl *record, uint64_t &size, uint64_t &alignment,
                          llvm::DenseMap<const FieldDecl *, uint64_t> &offsets,
                          llvm::DenseMap<const CXXRecordDecl *, CharUnits> & /*bases*/,
                          llvm::DenseMap<const CXXRecordDecl *, CharUnits> & /*virtuals*/) override
    {
        if (record->isUnion() || record->isImplicit() || record->isInvalidDecl()) {
            return false;
        }
        auto found = verdicts.find(tagOf(record));
        if (found == verdicts.end()) {
            reportError(record->getASTContext().getDiagnostics(), record->getLocation(),
                        "'" + tagOf(record) + "' is not in the facts; scan this file too");
            return false;
        }
        if (found->second.kind != Verdict::Randomized) {
            return false;
        }
        Layout layout = randomLayout(record, found->second.pinnedMembers, settings);
        size = layout.size;
        alignment = layout.alignment;
        offsets = std::move(layout.offsets);
        return true;
    }

private:
    Verdicts verdicts;
    LayoutSettings settings;
};

class LayoutConsumer : public SemaConsumer {
public:
    explicit LayoutConsumer(IntrusiveRefCntPtr<ExternalASTSource> source)
        : source(std::move(source))
    {
    }

    // Any earlier, and Clang would take the source for a precompiled header and declare no
    // builtins.
    void InitializeSema(Sema &sema) override
    {
        ASTContext &context = sema.getASTContext();
        if (context.getExternalSource() != nullptr || context.getLangOpts().CPlusPlus) {
            reportError(context.getDiagnostics(), {}, "only C without precompiled headers will do");
        } else {
            context.setExternalSource(source);
        }
    }

private:
    IntrusiveRefCntPtr<ExternalASTSource> source;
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
        return !settings.seed.empty();
    }

    std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler,
                                                   StringRef /*file*/) override
    {
        // Type-based alias analysis takes members to be in the order of their offsets.
        compiler.getCodeGenOpts().RelaxedAliasing = true;
        return std::make_unique<LayoutConsumer>(new LayoutSource(std::move(verdicts), settings));
    }

private:
    LayoutSettings settings;
    PinRequests requests;
    std::string factsPath;
    std::string reportPath;
    Verdicts verdicts;

    llvm::Error parseArgument(StringRef argument)
    {
        auto [key, value] = argument.split('=');
        if (key == "seed") {
            settings.seed = value;
        } else if (key == "other-seed") {
            settings.otherSeeds.emplace_back(value);
        } else if (key == "facts") {
            factsPath = value;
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
        if (factsPath.empty() || (settings.seed.empty() && reportPath.empty())) {
            return llvm::createStringError("give facts=FILE, and seed=SEED or report=FILE");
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
