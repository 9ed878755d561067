#include "FlowRecorder.h"

#include "clang/AST/Attr.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace riffle {

bool canHoldAddress(const ASTContext &context, QualType type)
{
    return type->isPointerType() || type->isArrayType() ||
           (type->isIntegerType() &&
            context.getTypeSize(type) >= context.getTypeSize(context.VoidPtrTy));
}

bool isMessageField(const FieldDecl &field)
{
    const RecordDecl *record = field.getParent();

    if (record->isAnonymousStructOrUnion()) {
        record = cast<RecordDecl>(record->getParent());
    }
    return (record->getName() == "payload" && field.getName() == "words") ||
           (record->getName() == "buffer" && field.getName() == "address" &&
            field.getParent()->isUnion());
}

FlowRecorder::FlowRecorder(NamedDecl &owner) : owner(owner), prefix(symbol(owner) + "%")
{
}

PresumedLoc FlowRecorder::placeOf(SourceLocation location) const
{
    PresumedLoc place = owner.getASTContext().getSourceManager().getPresumedLoc(location);

    return place.isValid() ? place : PresumedLoc("", FileID(), 0, 0, SourceLocation());
}

std::string FlowRecorder::symbol(const NamedDecl &declaration) const
{
    return symbolHolder(
        declaration.isExternallyVisible() ? "" : placeOf(declaration.getLocation()).getFilename(),
        declaration.getName());
}

void FlowRecorder::add(Flow kind, const Holder &to, const Holder &from, const Holder &other)
{
    std::string line = std::string{'\n', char(kind), '\t'} + to + '\t' + from + '\t' + other;

    if (!to.empty() && !from.empty() && lines.insert(line).second) {
        text += line;
    }
}

Holder FlowRecorder::temporary()
{
    return prefix + std::to_string(temporaries++);
}

Holder FlowRecorder::derive(Flow kind, const Holder &from, const Holder &other)
{
    Holder derived = from.empty() ? "" : temporary();

    add(kind, derived, from, other);
    return derived;
}

Holder FlowRecorder::either(const Holder &one, const Holder &other)
{
    if (one.empty() || other.empty()) {
        return one + other;
    }
    Holder both = derive(Flow::Copy, one);
    add(Flow::Copy, both, other);
    return both;
}

Holder FlowRecorder::of(const VarDecl &variable) const
{
    if (const auto *declared = dyn_cast<ParmVarDecl>(&variable)) {
        return parameter(symbol(owner), declared->getFunctionScopeIndex());
    }
    if (variable.hasGlobalStorage()) {
        return symbol(variable);
    }
    return prefix + variable.getName().str() +
           std::to_string(placeOf(variable.getLocation()).getLine());
}

Holder FlowRecorder::of(const FieldDecl &field) const
{
    PresumedLoc place = placeOf(field.getLocation());

    return isMessageField(field)
               ? ""
               : memberHolder(place.getFilename(), place.getLine(), field.getName());
}

Holder FlowRecorder::allocationAt(SourceLocation location) const
{
    PresumedLoc place = placeOf(location);

    return allocationHolder((Twine(place.getFilename()) + ":" + Twine(place.getLine())).str());
}

static void forEachScalarField(const RecordDecl &record,
                               llvm::function_ref<void(const FieldDecl &)> visit)
{
    for (const FieldDecl *field : record.fields()) {
        const RecordDecl *inner = field->getType()->getBaseElementTypeUnsafe()->getAsRecordDecl();
        if (inner != nullptr) {
            forEachScalarField(*inner, visit);
        } else if (canHoldAddress(record.getASTContext(), field->getType())) {
            visit(*field);
        }
    }
}

Holder FlowRecorder::contentsOf(const RecordDecl &record)
{
    PresumedLoc place = placeOf(record.getLocation());
    Holder contents = memberHolder(place.getFilename(), place.getLine(), "*");

    forEachScalarField(record,
                       [&](const FieldDecl &field) { add(Flow::Copy, contents, of(field)); });
    return contents;
}

void FlowRecorder::markAsMessage(const RecordDecl &record)
{
    forEachScalarField(record, [&](const FieldDecl &field) {
        if (!field.getType()->isPointerType()) {
            add(Flow::Message, of(field), of(field));
        }
    });
}

std::string FlowRecorder::callee(const FunctionDecl &function) const
{
    return symbol(function);
}

std::string FlowRecorder::callee(QualType functionType)
{
    return functionType.getCanonicalType().getAsString();
}

Holder FlowRecorder::parameter(const std::string &callee, unsigned position)
{
    return callee + "#" + std::to_string(position);
}

Holder FlowRecorder::result(const std::string &callee)
{
    return callee + "#";
}

void FlowRecorder::finish()
{
    PresumedLoc place = placeOf(owner.getLocation());

    if (!text.empty()) {
        owner.addAttr(BTFDeclTagAttr::CreateImplicit(
            owner.getASTContext(),
            (flowsTag + place.getFilename() + ":" + Twine(place.getLine()) + text).str()));
    }
}

} // namespace riffle
