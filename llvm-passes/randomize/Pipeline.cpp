// Offers each transformation to opt as `riffle-NAME`, and runs them all at the end of clang's or
// lld's pipeline once -riffle-seed is given.
#include "bounds/Bounds.h"
#include "randomize/Randomize.h"

#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FormatVariadic.h"

#include <riffle/placer.h>

using namespace llvm;

namespace riffle {
namespace {

cl::opt<std::string> seedOption("riffle-seed", cl::desc("Randomize, with this seed"));
cl::opt<std::string> paddingOption("riffle-padding", cl::desc(Padding::syntax),
                                   cl::init("relative:0:30"));
cl::list<std::string> withoutOption("riffle-without", cl::CommaSeparated,
                                    cl::desc("Transformations to leave out"));
cl::opt<bool> placedOption("riffle-placed", cl::desc("Prepare a whole program for the placer"));
cl::opt<bool> boundsOption("riffle-bounds",
                           cl::desc("Bound a placed program's locals and globals"));
cl::opt<bool> exceptionsOption("riffle-exceptions", cl::desc("Let exceptions pass through C"));
cl::opt<bool> movableOption("riffle-movable",
                            cl::desc("Let a placed program's code move while it runs"));
cl::opt<bool> statisticsOption("riffle-stats", cl::desc("Print what each transformation did"));

struct Transformation {
    StringRef name;
    void (*apply)(Module &, const Settings &, Statistics &);
    unsigned placerShare;
};

// `calls` looks for buffers among the locals, so it runs before `frames` merges them.
const Transformation transformations[] = {
    {"calls", padCalls, 0},
    {"frames", randomizeFrames, 0},
    {"stack-base", randomizeStackBase, 0},
    {"shift", shiftBlocks, PLACER_SHIFT_ENTRIES},
    {"functions", randomizeFunctions, PLACER_MOVE_CODE},
    {"globals", randomizeGlobals, PLACER_MOVE_DATA},
};

const Transformation *findTransformation(StringRef name)
{
    const auto *found = find_if(transformations, [&](const auto &it) { return it.name == name; });
    return found == std::end(transformations) ? nullptr : found;
}

std::optional<Settings> readSettings(LLVMContext &context)
{
    std::optional<Padding> padding = Padding::parse(paddingOption);
    if (!padding) {
        context.emitError("-riffle-padding=" + paddingOption + ": expected " + Padding::syntax);
        return std::nullopt;
    }
    if (seedOption.empty()) {
        context.emitError("the randomizing passes need -riffle-seed=SEED");
        return std::nullopt;
    }
    for (const std::string &name : withoutOption) {
        if (findTransformation(name) == nullptr) {
            context.emitError("-riffle-without: there is no transformation '" + name + "'");
            return std::nullopt;
        }
    }
    return Settings{seedOption, *padding, placedOption};
}

// The layout of struct placer_policy.
void emitPlacerPolicy(Module &module, const Padding &padding, unsigned placerShare)
{
    unsigned kind = padding.isAbsolute ? PLACER_PADDING_ABSOLUTE : PLACER_PADDING_RELATIVE;
    module.appendModuleInlineAsm(
        formatv(".pushsection {0},\"\",@progbits\n.long {1}, {2}, {3}, {4}, {5}\n.popsection",
                PLACER_POLICY_SECTION, PLACER_POLICY_VERSION, placerShare, kind, padding.minimum,
                padding.maximum)
            .str());
}

// LLVM's own statistics print nothing in a release build, which is what distributions ship.
void report(StringRef name, const Statistics &statistics)
{
    if (statisticsOption) {
        for (const auto &[what, count] : statistics) {
            errs() << "riffle-" << name << ": " << count << " " << what << "\n";
        }
    }
}

void applyAndReport(const Transformation &transformation, Module &module, const Settings &settings)
{
    Statistics statistics;
    transformation.apply(module, settings, statistics);
    report(transformation.name, statistics);
}

struct OnePass : PassInfoMixin<OnePass> {
    const Transformation *transformation;

    PreservedAnalyses run(Module &module, ModuleAnalysisManager & /*analyses*/) const
    {
        if (std::optional<Settings> settings = readSettings(module.getContext())) {
            applyAndReport(*transformation, module, *settings);
        }
        return PreservedAnalyses::none();
    }

    static bool isRequired()
    {
        return true;
    }
};

struct AllPasses : PassInfoMixin<AllPasses> {
    static PreservedAnalyses run(Module &module, ModuleAnalysisManager &analyses)
    {
        std::optional<Settings> settings = readSettings(module.getContext());
        if (!settings) {
            return PreservedAnalyses::all();
        }
        Statistics ofStructs;
        bool hasStructs = settings->isPlaced && bindStructs(module, ofStructs);
        Statistics ofBounds;
        if (boundsOption) {
            boundLocals(module, analyses, ofBounds);
            keepLoadsExact(module);
        }
        unsigned placerShare = 0;
        for (const Transformation &transformation : transformations) {
            if (!is_contained(withoutOption, transformation.name)) {
                applyAndReport(transformation, module, *settings);
                placerShare |= transformation.placerShare;
            }
        }
        if (hasStructs) {
            foldOffsets(module, ofStructs);
            report("structs", ofStructs);
        }
        if (boundsOption) {
            boundGlobals(module, settings->isPlaced, ofBounds);
            report("bounds", ofBounds);
        }
        if (settings->isPlaced && movableOption) {
            Statistics ofMoving;
            makeMovable(module, ofMoving);
            report("movable", ofMoving);
        }
        if (settings->isPlaced) {
            emitPlacerPolicy(module, settings->padding, placerShare);
        }
        return PreservedAnalyses::none();
    }

    static bool isRequired()
    {
        return true;
    }
};

struct ExceptionsPass : PassInfoMixin<ExceptionsPass> {
    static PreservedAnalyses run(Module &module, ModuleAnalysisManager & /*analyses*/)
    {
        letExceptionsThrough(module);
        return PreservedAnalyses::none();
    }

    static bool isRequired()
    {
        return true;
    }
};

void addExceptionsIfAsked(ModulePassManager &passes, OptimizationLevel /*level*/)
{
    if (exceptionsOption) {
        passes.addPass(ExceptionsPass());
    }
}

bool addNamedPass(StringRef name, ModulePassManager &passes,
                  ArrayRef<PassBuilder::PipelineElement> /*nested*/)
{
    if (name == "riffle-randomize") {
        passes.addPass(AllPasses());
        return true;
    }
    const auto *transformation = name.consume_front("riffle-") ? findTransformation(name) : nullptr;
    if (transformation != nullptr) {
        passes.addPass(OnePass{{}, transformation});
    }
    return transformation != nullptr;
}

void addAllIfSeeded(ModulePassManager &passes, OptimizationLevel /*level*/)
{
    if (seedOption.getNumOccurrences() != 0) {
        passes.addPass(AllPasses());
    }
}

} // namespace

void registerRandomizingPasses(PassBuilder &builder)
{
    builder.registerPipelineParsingCallback(addNamedPass);
    builder.registerOptimizerLastEPCallback(addAllIfSeeded);
    builder.registerFullLinkTimeOptimizationEarlyEPCallback(addExceptionsIfAsked);
    builder.registerFullLinkTimeOptimizationLastEPCallback(addAllIfSeeded);
}

} // namespace riffle
