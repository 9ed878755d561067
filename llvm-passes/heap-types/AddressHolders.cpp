// Finds pointers that hide in integers. Whether such an integer is part of the state is known only
// when the program is linked, so this merely leaves a note. It sees a cast that is stored at once,
// which is surely a mistake. FlowFinder.cpp follows those that take a longer way.
#include "AddressHolders.h"
#include "support/Annotations.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/Expr.h"

using namespace clang;

namespace riffle {
namespace {

bool isAddress(const ASTContext &context, const Expr *value)
{
    value = value->IgnoreParens();
    if (!value->getType()->isIntegerType() ||
        context.getTypeSize(value->getType()) < context.getTypeSize(context.VoidPtrTy)) {
        return false;
    }
    if (const auto *cast = dyn_cast<CastExpr>(value)) {
        return cast->getCastKind() == CK_PointerToIntegral ? !cast->isIntegerConstantExpr(context)
                                                           : isAddress(context, cast->getSubExpr());
    }
    if (const auto *choice = dyn_cast<ConditionalOperator>(value)) {
        return isAddress(context, choice->getTrueExpr()) ||
               isAddress(context, choice->getFalseExpr());
    }
    const auto *operation = dyn_cast<BinaryOperator>(value);
    return operation != nullptr &&
           (operation->isAdditiveOp() || operation->getOpcode() == BO_Or ||
            operation->getOpcode() == BO_Xor) &&
           isAddress(context, operation->getLHS()) != isAddress(context, operation->getRHS());
}

class HolderFinder {
public:
    explicit HolderFinder(Decl &owner) : owner(owner), context(owner.getASTContext())
    {
    }
    void visitStore(const ValueDecl *holder, const Expr *value);
    void visit(const Stmt *statement);

private:
    Decl &owner;
    ASTContext &context;
};

const ValueDecl *holderOf(const Expr *place)
{
    place = place->IgnoreParenImpCasts();
    if (const auto *element = dyn_cast<ArraySubscriptExpr>(place)) {
        const Expr *array = element->getBase()->IgnoreParenImpCasts();
        return array->getType()->isArrayType() ? holderOf(array) : nullptr;
    }
    if (const auto *member = dyn_cast<MemberExpr>(place)) {
        return member->getMemberDecl();
    }
    const auto *reference = dyn_cast<DeclRefExpr>(place);
    return reference != nullptr ? reference->getDecl() : nullptr;
}

void HolderFinder::visitStore(const ValueDecl *holder, const Expr *value)
{
    if (holder == nullptr || value == nullptr || !isAddress(context, value)) {
        return;
    }
    std::string tag = storesAddressTag.str();
    if (const auto *field = dyn_cast<FieldDecl>(holder)) {
        tag += (field->getParent()->getName() + ".").str();
    } else if (!isa<VarDecl>(holder) || !cast<VarDecl>(holder)->hasGlobalStorage()) {
        return;
    }
    owner.addAttr(BTFDeclTagAttr::CreateImplicit(context, tag + holder->getName().str()));
}

void HolderFinder::visit(const Stmt *statement)
{
    if (statement == nullptr) {
        return;
    }
    const auto *assignment = dyn_cast<BinaryOperator>(statement);
    if (assignment != nullptr && assignment->getOpcode() == BO_Assign) {
        visitStore(holderOf(assignment->getLHS()), assignment->getRHS());
    }
    const auto *list = dyn_cast<InitListExpr>(statement);
    if (list != nullptr && list->getType()->isStructureType()) {
        unsigned position = 0;
        for (const FieldDecl *field : list->getType()->getAsRecordDecl()->fields()) {
            if (!field->isUnnamedBitField() && position < list->getNumInits()) {
                visitStore(field, list->getInit(position++));
            }
        }
    }
    for (const Stmt *child : statement->children()) {
        visit(child);
    }
}

} // namespace

void noteAddressHolders(Decl &declaration)
{
    HolderFinder finder(declaration);

    if (const auto *variable = dyn_cast<VarDecl>(&declaration)) {
        finder.visitStore(variable, variable->getInit());
        finder.visit(variable->getInit());
    } else if (const auto *function = dyn_cast<FunctionDecl>(&declaration);
               function != nullptr && function->doesThisDeclarationHaveABody()) {
        finder.visit(function->getBody());
    }
}

} // namespace riffle
