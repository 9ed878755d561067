// These look at syntax alone, and follow no value through a variable.
#include "structs/Expressions.h"
#include "structs/Facts.h"

using namespace clang;

namespace riffle {

const RecordDecl *recordOf(QualType type)
{
    return type.isNull() ? nullptr : type->getBaseElementTypeUnsafe()->getAsRecordDecl();
}

QualType originalPointee(const Expr *expression)
{
    QualType type = expression->IgnoreParenCasts()->getType();
    return type->isArrayType() ? type : type->getPointeeType();
}

std::string nameOfType(QualType type)
{
    if (const RecordDecl *record = recordOf(type)) {
        return tagOf(record);
    }
    QualType element = type->getBaseElementTypeUnsafe()->getCanonicalTypeUnqualified();
    if (const auto *enumeration = element->getAs<EnumType>()) {
        element = enumeration->getDecl()->getIntegerType();
    }
    return "'" +
           (element.isNull() || element->isPointerType() ? "pointer" : element.getAsString()) + "'";
}

const MemberExpr *addressedMember(const Expr *expression)
{
    const auto *address = dyn_cast<UnaryOperator>(expression->IgnoreParenCasts());
    if (address == nullptr || address->getOpcode() != UO_AddrOf) {
        return nullptr;
    }
    return dyn_cast<MemberExpr>(address->getSubExpr()->IgnoreParens());
}

const MemberExpr *memberAt(const Expr *expression)
{
    const auto *array = dyn_cast<MemberExpr>(expression->IgnoreParenCasts());
    if (array != nullptr && array->getType()->isArrayType()) {
        return array;
    }
    return addressedMember(expression);
}

bool pointsPastObject(const Expr *expression)
{
    expression = expression->IgnoreParenCasts();
    if (const auto *address = dyn_cast<UnaryOperator>(expression)) {
        const auto *element = dyn_cast<ArraySubscriptExpr>(address->getSubExpr()->IgnoreParens());
        const auto *index =
            element == nullptr ? nullptr : dyn_cast<IntegerLiteral>(element->getIdx());
        return address->getOpcode() == UO_AddrOf && index != nullptr && index->getValue().isOne();
    }
    const auto *sum = dyn_cast<BinaryOperator>(expression);
    return sum != nullptr && sum->getOpcode() == BO_Add &&
           isa<IntegerLiteral>(sum->getRHS()->IgnoreParenCasts());
}

bool measuresStruct(const Stmt *expression)
{
    if (const auto *size = dyn_cast<UnaryExprOrTypeTraitExpr>(expression)) {
        return recordOf(size->getTypeOfArgument()) != nullptr;
    }
    return isa<OffsetOfExpr>(expression) ||
           llvm::any_of(expression->children(),
                        [](const Stmt *it) { return it != nullptr && measuresStruct(it); });
}

const RecordDecl *structSizedBy(const Expr *expression)
{
    expression = expression->IgnoreParenCasts();
    if (const auto *size = dyn_cast<UnaryExprOrTypeTraitExpr>(expression)) {
        return size->getKind() == UETT_SizeOf ? recordOf(size->getTypeOfArgument()) : nullptr;
    }
    const auto *product = dyn_cast<BinaryOperator>(expression);
    if (product == nullptr || (product->getOpcode() != BO_Mul && product->getOpcode() != BO_Shl)) {
        return nullptr;
    }
    const RecordDecl *record = structSizedBy(product->getLHS());
    return record != nullptr ? record : structSizedBy(product->getRHS());
}

bool isZero(const Expr *expression)
{
    const auto *literal = dyn_cast<IntegerLiteral>(expression->IgnoreParenCasts());
    return literal != nullptr && literal->getValue().isZero();
}

bool managesMemory(const Expr *expression)
{
    if (const auto *choice = dyn_cast<ConditionalOperator>(expression->IgnoreParenCasts())) {
        return llvm::all_of(std::array{choice->getTrueExpr(), choice->getFalseExpr()},
                            [](const Expr *it) { return isZero(it) || managesMemory(it); });
    }
    const auto *call = dyn_cast<CallExpr>(expression->IgnoreParenCasts());
    const FunctionDecl *callee = call == nullptr ? nullptr : call->getDirectCallee();
    if (callee == nullptr || callee->getIdentifier() == nullptr) {
        return false;
    }
    return callee->getName().contains_insensitive("alloc") ||
           callee->getName().ends_with_insensitive("free");
}

} // namespace riffle
