// Collects a file's struct definitions, and whatever in its code may rely on their layouts. It
// errs towards pinning: a struct pinned in vain costs entropy, but one moved in error breaks.
#include "structs/Declarations.h"
#include "structs/Expressions.h"
#include "structs/Idioms.h"
#include "structs/Tracer.h"
#include "structs/Unfold.h"

#include "clang/AST/Attr.h"
#include "clang/AST/RecursiveASTVisitor.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace riffle {
namespace {

class Scanner : public RecursiveASTVisitor<Scanner> {
public:
    explicit Scanner(Findings &findings)
        : findings(findings), idioms(findings), tracer(findings, containerOf)
    {
    }

    bool VisitRecordDecl(const RecordDecl *record)
    {
        if (record->isThisDeclarationADefinition() && !record->isInvalidDecl() &&
            defined.insert(record).second) {
            scanDefinition(findings, record);
            if (record->isUnion()) {
                tracer.traceUnion(record);
            }
        }
        return true;
    }

    // A struct that an expression defines is in no list of declarations.
    bool VisitRecordTypeLoc(RecordTypeLoc use)
    {
        return !use.isDefinition() || defined.contains(use.getDecl()) ||
               TraverseDecl(use.getDecl());
    }

    bool VisitFunctionDecl(const FunctionDecl *function)
    {
        if (function->doesThisDeclarationHaveABody()) {
            containerOf.collect(function->getBody());
        }
        bool isNeeded = function->hasExternalFormalLinkage() || function->isReferenced() ||
                        !function->isInlined();
        if (function->isThisDeclarationADefinition() && isNeeded) {
            tracer.traceFunction(function);
        }
        return true;
    }

    bool VisitVarDecl(const VarDecl *variable)
    {
        if (variable->isFileVarDecl()) {
            if (variable->hasInit()) {
                containerOf.collect(variable->getInit());
            }
            tracer.traceVariable(variable);
        }
        return true;
    }

    bool VisitDeclaratorDecl(const DeclaratorDecl *declaration)
    {
        if (hasTag(declaration, "riffle.opaque")) {
            findings.rely(Reliance::Detected, recordOf(declaration->getType()),
                          "it migrates as bytes", declaration->getLocation());
        }
        return true;
    }

    bool VisitAtomicTypeLoc(AtomicTypeLoc atomic)
    {
        findings.rely(Reliance::Detected, recordOf(atomic.getValueLoc().getType()), "it is atomic",
                      atomic.getBeginLoc());
        return true;
    }

    bool TraverseStaticAssertDecl(StaticAssertDecl *assertion)
    {
        scanAssertion(findings, assertion);
        llvm::SaveAndRestore inside(isInAssertion, true);
        return RecursiveASTVisitor::TraverseStaticAssertDecl(assertion);
    }

    // Some spellings of `container_of` check their types with `sizeof(pointer == &null->member)`.
    bool VisitUnaryExprOrTypeTraitExpr(const UnaryExprOrTypeTraitExpr *size)
    {
        if (!size->isArgumentType()) {
            containerOf.addTypeCheck(size->getArgumentExpr());
        }
        return true;
    }

    bool VisitTypeOfExprTypeLoc(TypeOfExprTypeLoc type)
    {
        containerOf.addTypeCheck(type.getUnderlyingExpr());
        return true;
    }

    bool VisitExpr(const Expr *expression)
    {
        if (!containerOf.contains(expression)) {
            idioms.check(expression);
        }
        return true;
    }

    // Constants in types, as in `char check[sizeof(struct tag) == 32 ? 1 : -1]`, are in no code.
    bool VisitBinaryOperator(const BinaryOperator *operation)
    {
        if (!isInAssertion && measuresStruct(operation) && findings.valueOf(operation)) {
            tracer.trace(operation);
        }
        return true;
    }

private:
    Findings &findings;
    ContainerOfParts containerOf;
    Idioms idioms;
    Tracer tracer;
    llvm::DenseSet<const RecordDecl *> defined;
    bool isInAssertion = false;
};

// C++ is compiled with the usual layouts, and its code isn't followed. It can only reach the
// members of a struct whose definition it has seen.
class CxxScanner : public RecursiveASTVisitor<CxxScanner> {
public:
    explicit CxxScanner(Findings &findings) : findings(findings)
    {
    }

    bool VisitRecordDecl(const RecordDecl *record)
    {
        if (record->isThisDeclarationADefinition() && !record->isDependentContext()) {
            findings.rely(Reliance::Detected, record, "C++ code sees its members",
                          record->getLocation());
        }
        return true;
    }

    // The standard library is most of any file, and shares no struct with C.
    bool TraverseNamespaceDecl(NamespaceDecl *space)
    {
        return space->isStdNamespace() || RecursiveASTVisitor::TraverseNamespaceDecl(space);
    }

private:
    Findings &findings;
};

} // namespace

Facts scanFacts(ASTContext &context)
{
    Findings findings(context);
    if (context.getLangOpts().CPlusPlus) {
        CxxScanner(findings).TraverseAST(context);
        return std::move(findings.facts);
    }
    Scanner(findings).TraverseAST(context);
    findFoldedLayouts(context,
                      [&](const RecordDecl *record, StringRef reason, SourceLocation where) {
                          findings.rely(Reliance::Detected, record, reason, where);
                      });
    dropIdleFlows(findings.facts.flows);
    return std::move(findings.facts);
}

} // namespace riffle
