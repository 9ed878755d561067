// Gathers annotations from the debug information and the side files.
#include "Program.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/Instruction.h"
#include "llvm/Support/CommandLine.h"

using namespace llvm;

namespace riffle {

using Subject = SideFiles::Subject;

static cl::list<std::string> sideFilePaths("riffle-side-file", cl::value_desc("file"),
                                           cl::desc("Annotations for code that has none"));

Program::Program(Module &module) : module(module)
{
    for (const std::string &path : sideFilePaths) {
        if (Error error = sideFiles.load(path)) {
            refuse("", toString(std::move(error)));
        }
    }
}

Annotations Program::annotationsOf(const GlobalVariable &variable) const
{
    Annotations annotations;
    const DIGlobalVariable *source = debugVariable(variable);

    if (source != nullptr) {
        addTags(source->getAnnotations(), annotations);
        sideFiles.apply(Subject::File, source->getFilename(), annotations);
    }
    sideFiles.apply(Subject::Variable, source ? source->getName() : sourceName(variable),
                    annotations);
    return annotations;
}

Annotations Program::annotationsOf(const DISubprogram &function) const
{
    Annotations annotations;

    addTags(function.getAnnotations(), annotations);
    sideFiles.apply(Subject::File, function.getFilename(), annotations);
    sideFiles.apply(Subject::Function, function.getName(), annotations);
    return annotations;
}

Annotations Program::annotationsOf(const DICompositeType &record, const DIDerivedType &member) const
{
    Annotations annotations;

    addTags(member.getAnnotations(), annotations);
    sideFiles.apply(Subject::Member, (record.getName() + "." + member.getName()).str(),
                    annotations);
    return annotations;
}

bool Program::isInstanceFile(StringRef path) const
{
    Annotations annotations;

    sideFiles.apply(Subject::File, path, annotations);
    return annotations.instance;
}

bool Program::allocatesForInstance(const Instruction &call) const
{
    if (const DILocation *location = call.getDebugLoc()) {
        return annotationsOf(*location->getScope()->getSubprogram()).instance;
    }
    if (const DISubprogram *function = call.getFunction()->getSubprogram()) {
        return annotationsOf(*function).instance;
    }
    Annotations annotations;
    sideFiles.apply(Subject::Function, sourceName(*call.getFunction()), annotations);
    return annotations.instance;
}

void Program::refuse(const Twine &place, const Twine &problem) const
{
    std::string prefix = place.str();

    module.getContext().emitError(prefix + (prefix.empty() ? "" : ": ") + problem);
}

void forEachTag(DINodeArray annotations, function_ref<void(StringRef)> visit)
{
    if (!annotations) {
        return;
    }
    for (const MDOperand &operand : annotations->operands()) {
        if (const auto *text = dyn_cast<MDString>(cast<MDNode>(operand)->getOperand(1))) {
            visit(text->getString());
        }
    }
}

void addTags(DINodeArray tags, Annotations &annotations)
{
    forEachTag(tags, [&](StringRef tag) {
        if (tag.consume_front(annotationPrefix)) {
            annotations.add(tag);
        }
    });
}

const DIGlobalVariable *debugVariable(const GlobalVariable &variable)
{
    SmallVector<DIGlobalVariableExpression *, 1> expressions;

    variable.getDebugInfo(expressions);
    return expressions.empty() ? nullptr : expressions.front()->getVariable();
}

bool isLiteral(const GlobalVariable &variable)
{
    return variable.isConstant() && variable.hasPrivateLinkage() && variable.hasGlobalUnnamedAddr();
}

bool isIntrinsic(const GlobalVariable &variable)
{
    return variable.getName().starts_with("llvm.") || variable.getSection() == "llvm.metadata";
}

StringRef sourceName(const GlobalValue &value)
{
    auto [stem, suffix] = value.getName().rsplit('.');
    unsigned number = 0;

    return suffix.getAsInteger(10, number) ? value.getName() : stem;
}

} // namespace riffle
