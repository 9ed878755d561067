#include "structs/ContainerOf.h"
#include "structs/Expressions.h"

using namespace clang;

namespace riffle {
namespace {

// Also `(char *)&((struct tag *)0)->member - (char *)0`.
const Expr *withoutNullBase(const Expr *offset)
{
    const auto *difference = dyn_cast<BinaryOperator>(offset->IgnoreParenCasts());
    bool hasBase =
        difference != nullptr && difference->getOpcode() == BO_Sub && isZero(difference->getRHS());
    return hasBase ? difference->getLHS() : offset;
}

// An integer minus an offset may be a length. It is an address if the result becomes a pointer.
const BinaryOperator *subtractionIn(const Expr *expression)
{
    const auto *difference = dyn_cast<BinaryOperator>(expression->IgnoreParenCasts());
    if (difference == nullptr || difference->getOpcode() != BO_Sub ||
        !expression->getType()->isPointerType()) {
        return nullptr;
    }
    const Expr *offset = withoutNullBase(difference->getRHS())->IgnoreParenCasts();
    return isa<OffsetOfExpr>(offset) || !fieldsOfNull(offset).empty() ? difference : nullptr;
}

const RecordDecl *structMeasuredBy(const BinaryOperator *difference)
{
    const Expr *offset = withoutNullBase(difference->getRHS())->IgnoreParenCasts();
    if (const auto *builtin = dyn_cast<OffsetOfExpr>(offset)) {
        return recordOf(builtin->getTypeSourceInfo()->getType());
    }
    return fieldsOfNull(offset).back()->getParent();
}

} // namespace

void ContainerOfParts::collect(const Stmt *code)
{
    search(code);
    // Linux's `void *__mptr = (void *)(pointer)`, if it serves nothing else.
    for (const VarDecl *variable : temporaries) {
        if (references.lookup(variable) == 1) {
            addCasts(variable->getInit());
        }
    }
    temporaries.clear();
    references.clear();
}

void ContainerOfParts::search(const Stmt *code)
{
    if (const auto *reference = dyn_cast<DeclRefExpr>(code)) {
        references[reference->getDecl()]++;
    }
    const auto *expression = dyn_cast<Expr>(code);
    const BinaryOperator *difference = expression == nullptr ? nullptr : subtractionIn(expression);
    if (difference != nullptr && parts.insert(difference).second) {
        outerStructs[difference] = structMeasuredBy(difference);
        addResultCasts(expression, outerStructs[difference]);
        addCasts(difference->getLHS());
        addOffset(difference->getRHS());
        const Expr *member = difference->getLHS()->IgnoreParenCasts();
        if (const auto *typeCheck = dyn_cast<ConditionalOperator>(member)) {
            const auto *always = dyn_cast<IntegerLiteral>(typeCheck->getCond());
            if (always != nullptr && !isZero(always)) {
                addOffset(typeCheck->getFalseExpr());
            }
        } else if (const auto *reference = dyn_cast<DeclRefExpr>(member)) {
            const auto *variable = dyn_cast<VarDecl>(reference->getDecl());
            if (variable != nullptr && variable->isLocalVarDecl() && variable->hasInit()) {
                temporaries.push_back(variable);
            }
        }
    }
    for (const Stmt *child : code->children()) {
        if (child != nullptr) {
            search(child);
        }
    }
}

void ContainerOfParts::addTypeCheck(const Stmt *operand)
{
    const auto *expression = dyn_cast<Expr>(operand);
    if (expression != nullptr && !fieldsOfNull(expression).empty()) {
        addOffset(expression);
    }
    for (const Stmt *child : operand->children()) {
        if (child != nullptr) {
            addTypeCheck(child);
        }
    }
}

void ContainerOfParts::addCasts(const Expr *expression)
{
    while (const auto *cast = dyn_cast<CastExpr>(expression->IgnoreParens())) {
        parts.insert(cast);
        expression = cast->getSubExpr();
    }
}

// Those up to the first that gives a struct, if it is the right one. Any others are the user's.
void ContainerOfParts::addResultCasts(const Expr *expression, const RecordDecl *outer)
{
    const CastExpr *first = nullptr;
    while (const auto *cast = dyn_cast<CastExpr>(expression->IgnoreParens())) {
        if (pointedRecord(cast->getType()) != nullptr) {
            first = cast;
        }
        expression = cast->getSubExpr();
    }
    if (first != nullptr && pointedRecord(first->getType()) == outer) {
        addCasts(first);
    }
}

void ContainerOfParts::addOffset(const Expr *offset)
{
    for (const Expr *each : {offset, withoutNullBase(offset)}) {
        addCasts(each);
        parts.insert(each->IgnoreParenCasts());
    }
}

} // namespace riffle
