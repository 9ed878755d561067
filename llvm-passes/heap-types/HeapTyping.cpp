// A Clang plugin that gives each allocation a type, which the IR would otherwise never see.
//
// Clang attaches !heapallocsite to a call of a function that has MSAllocatorAttr, with the type
// that the call's result is explicitly cast to. So this adds the attribute and the cast. The type
// is that of the destination, or else of the sizeof in the arguments; with neither, the build
// fails, unless the function is a wrapper, whose callers supply the type in the same way.
#include "AddressHolders.h"
#include "FlowFinder.h"
#include "support/Annotations.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/AST/Attr.h"
#include "clang/AST/Expr.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendPluginRegistry.h"
#include "llvm/Support/Path.h"

using namespace clang;

namespace riffle {
namespace {

// The type whose size is a term or a factor of `size`.
QualType sizedType(const Expr *size)
{
    size = size->IgnoreParenCasts();
    if (const auto *trait = dyn_cast<UnaryExprOrTypeTraitExpr>(size)) {
        return trait->getKind() == UETT_SizeOf ? trait->getTypeOfArgument() : QualType();
    }
    const auto *operation = dyn_cast<BinaryOperator>(size);
    if (operation == nullptr ||
        (operation->getOpcode() != BO_Add && operation->getOpcode() != BO_Mul)) {
        return {};
    }
    QualType left = sizedType(operation->getLHS());
    return left.isNull() ? sizedType(operation->getRHS()) : left;
}

// The type that a pointer type says it points to, if it says.
QualType pointee(QualType pointer)
{
    QualType type = pointer.isNull() ? QualType() : pointer->getPointeeType();

    return type.isNull() || type->isVoidType() ? QualType() : type;
}

bool holdsPointer(QualType type)
{
    const Type *element = type->getBaseElementTypeUnsafe();
    const RecordDecl *record = element->getAsRecordDecl();

    return record == nullptr ? element->isPointerType()
                             : llvm::any_of(record->fields(), [](const FieldDecl *field) {
                                   return holdsPointer(field->getType());
                               });
}

// The call in `musttail return call()`, if that is the statement.
const Expr *mustTailCall(const Stmt *statement)
{
    const auto *marked = dyn_cast<AttributedStmt>(statement);
    if (marked == nullptr || !hasSpecificAttr<MustTailAttr>(marked->getAttrs())) {
        return nullptr;
    }
    return cast<ReturnStmt>(marked->getSubStmt())->getRetValue()->IgnoreParenImpCasts();
}

class HeapTyper : public ASTConsumer {
public:
    HeapTyper(CompilerInstance &compiler, std::unique_ptr<SideFiles> sideFiles)
        : compiler(compiler), sideFiles(std::move(sideFiles))
    {
    }
    bool HandleTopLevelDecl(DeclGroupRef group) override;

private:
    Annotations annotationsOf(const FunctionDecl &function) const;
    bool isAllocator(const FunctionDecl &function) const;
    bool hasUndeclaredTail(const CallExpr &call, QualType type) const;
    QualType allocatedType(const CallExpr &call, QualType destination);
    bool becomeWrapper();
    Expr *castTo(Expr *value, QualType type) const;
    void visit(Stmt *&statement, QualType destination);
    void refuse(const CallExpr &call, StringRef problem) const;

    CompilerInstance &compiler;
    std::unique_ptr<SideFiles> sideFiles;
    llvm::SmallPtrSet<const FunctionDecl *, 4> wrappers;
    llvm::SmallPtrSet<const Expr *, 4> tailCalls;
    FunctionDecl *current = nullptr;
};

void HeapTyper::refuse(const CallExpr &call, StringRef problem) const
{
    DiagnosticsEngine &diagnostics = compiler.getDiagnostics();
    unsigned id =
        diagnostics.getCustomDiagID(DiagnosticsEngine::Error, "can't migrate this allocation: %0");

    diagnostics.Report(call.getExprLoc(), id) << problem << call.getSourceRange();
}

Annotations HeapTyper::annotationsOf(const FunctionDecl &function) const
{
    Annotations annotations;

    for (const Attr *attribute : function.attrs()) {
        StringRef text;
        if (const auto *tag = dyn_cast<BTFDeclTagAttr>(attribute)) {
            text = tag->getBTFDeclTag();
        } else if (const auto *note = dyn_cast<AnnotateAttr>(attribute)) {
            text = note->getAnnotation();
        }
        if (text.consume_front(annotationPrefix)) {
            annotations.add(text);
        }
    }
    // Patterns are for paths as the debug information has them.
    PresumedLoc place = compiler.getSourceManager().getPresumedLoc(function.getLocation());
    SmallString<256> path(place.isValid() ? place.getFilename() : "");
    for (const auto &[from, to] : llvm::reverse(compiler.getCodeGenOpts().DebugPrefixMap)) {
        if (llvm::sys::path::replace_path_prefix(path, from, to)) {
            break;
        }
    }
    sideFiles->apply(SideFiles::Subject::File, path, annotations);
    sideFiles->apply(SideFiles::Subject::Function, function.getName(), annotations);
    return annotations;
}

bool HeapTyper::isAllocator(const FunctionDecl &function) const
{
    return function.getReturnType()->isVoidPointerType() &&
           (llvm::is_contained(typedAllocators, function.getName()) ||
            wrappers.contains(function.getCanonicalDecl()) || annotationsOf(function).allocator);
}

// As in malloc(sizeof *header + length), where nothing says what follows the header.
bool HeapTyper::hasUndeclaredTail(const CallExpr &call, QualType type) const
{
    const RecordDecl *record = type->getAsRecordDecl();
    if (record == nullptr || call.getNumArgs() == 0 || record->hasFlexibleArrayMember()) {
        return false;
    }
    const FieldDecl *last = nullptr;
    for (const FieldDecl *field : record->fields()) {
        last = field;
    }
    if (last != nullptr && last->getType()->isArrayType() &&
        compiler.getASTContext().getTypeSize(last->getType()) == 0) {
        return false;
    }
    const auto *sum =
        dyn_cast<BinaryOperator>(call.getArg(call.getNumArgs() - 1)->IgnoreParenCasts());
    if (sum == nullptr || sum->getOpcode() != BO_Add) {
        return false;
    }
    QualType left = sizedType(sum->getLHS());
    QualType right = sizedType(sum->getRHS());
    return left.isNull() != right.isNull() ||
           (!left.isNull() && !compiler.getASTContext().hasSameUnqualifiedType(left, right));
}

QualType HeapTyper::allocatedType(const CallExpr &call, QualType destination)
{
    QualType sized;
    for (const Expr *argument : call.arguments()) {
        sized = sized.isNull() ? sizedType(argument) : sized;
    }
    QualType type = pointee(destination);
    if (type.isNull() && call.getDirectCallee()->getName().starts_with("realloc")) {
        type = pointee(call.getArg(0)->IgnoreParenImpCasts()->getType());
    }
    if (!type.isNull() && !sized.isNull() && type->isCharType() && holdsPointer(sized)) {
        refuse(call, "it is sized for pointers, but kept as bytes; give it their type");
    }
    // A pointer to a struct's first member may stand for the whole struct.
    bool isBase = !type.isNull() && !sized.isNull() && type->isRecordType() &&
                  sized->isRecordType() && !type->getAsRecordDecl()->hasFlexibleArrayMember();
    type = type.isNull() || isBase ? sized : type;
    if (!type.isNull() && hasUndeclaredTail(call, type)) {
        refuse(call, "it has room after its struct; declare that as a flexible array member");
    }
    return type;
}

// A static function's callers are all in this file, and those still to come can be typed.
bool HeapTyper::becomeWrapper()
{
    if (current->getReturnType()->isVoidPointerType() && !current->isExternallyVisible() &&
        !current->isReferenced()) {
        wrappers.insert(current->getCanonicalDecl());
    }
    return isAllocator(*current);
}

Expr *HeapTyper::castTo(Expr *value, QualType type) const
{
    ASTContext &context = compiler.getASTContext();

    return CStyleCastExpr::Create(context, type, VK_PRValue, CK_BitCast, value, nullptr, {},
                                  context.getTrivialTypeSourceInfo(type), value->getBeginLoc(),
                                  value->getEndLoc());
}

// `destination` is the pointer type that the statement's value is converted to, if any.
void HeapTyper::visit(Stmt *&statement, QualType destination)
{
    if (const Expr *call = mustTailCall(statement)) {
        tailCalls.insert(call);
    }
    QualType passedDown;
    if (const auto *cast = dyn_cast<CastExpr>(statement)) {
        passedDown = pointee(cast->getType()).isNull() ? destination : cast->getType();
    } else if (isa<ParenExpr, ConditionalOperator>(statement)) {
        passedDown = destination;
    }
    for (Stmt *&child : statement->children()) {
        const auto *choice = dyn_cast<ConditionalOperator>(statement);
        if (child != nullptr) {
            visit(child, choice && child == choice->getCond() ? QualType() : passedDown);
        }
    }

    auto *call = dyn_cast<CallExpr>(statement);
    FunctionDecl *callee = call != nullptr ? call->getDirectCallee() : nullptr;
    if (callee == nullptr || !isAllocator(*callee)) {
        return;
    }
    ASTContext &context = compiler.getASTContext();
    if (!callee->hasAttr<MSAllocatorAttr>()) {
        callee->addAttr(MSAllocatorAttr::CreateImplicit(context));
    }
    QualType type = allocatedType(*call, destination);
    // A wrapper's memory is typed after the call. Only a wrapper could recur without end.
    if (!type.isNull() && tailCalls.contains(call) &&
        !llvm::is_contained(typedAllocators, callee->getName())) {
        refuse(*call, "a musttail call can't give it its type; make an ordinary call");
    } else if (!type.isNull()) {
        QualType pointer = context.getPointerType(context.getBaseElementType(type));
        statement = castTo(castTo(call, pointer), call->getType());
    } else if (!becomeWrapper()) {
        refuse(*call, "it has no type; assign it to a typed pointer, or mark the prototype of a "
                      "wrapper RIFFLE_ALLOCATOR");
    }
}

bool HeapTyper::HandleTopLevelDecl(DeclGroupRef group)
{
    for (Decl *declaration : group) {
        noteAddressHolders(*declaration);
        current = dyn_cast<FunctionDecl>(declaration);
        if (current != nullptr && current->doesThisDeclarationHaveABody() &&
            !current->isInvalidDecl() && !annotationsOf(*current).instance) {
            Stmt *body = current->getBody();
            visit(body, {});
        }
        noteFlows(*declaration);
    }
    return true;
}

// Does nothing without the argument `on`. Each `side-file=PATH` adds a side file.
class HeapTypingAction : public PluginASTAction {
    std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler, StringRef) override
    {
        return std::make_unique<HeapTyper>(compiler, std::move(sideFiles));
    }

    bool ParseArgs(const CompilerInstance &compiler,
                   const std::vector<std::string> &arguments) override
    {
        for (StringRef argument : arguments) {
            if (argument == "on") {
                continue;
            }
            llvm::Error error = argument.consume_front("side-file=")
                                    ? sideFiles->load(argument)
                                    : llvm::createStringError("unknown argument " + argument);
            if (error) {
                DiagnosticsEngine &diagnostics = compiler.getDiagnostics();
                diagnostics.Report(diagnostics.getCustomDiagID(DiagnosticsEngine::Error, "%0"))
                    << toString(std::move(error));
            }
        }
        return llvm::is_contained(arguments, "on");
    }

    ActionType getActionType() override
    {
        return AddBeforeMainAction;
    }

    std::unique_ptr<SideFiles> sideFiles = std::make_unique<SideFiles>();
};

const FrontendPluginRegistry::Add<HeapTypingAction> registration("riffle_heap_types",
                                                                 "types heap allocations");

} // namespace
} // namespace riffle
