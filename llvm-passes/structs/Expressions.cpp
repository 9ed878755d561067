// These look at syntax alone, and follow no value through a variable that can change.
#include "structs/Expressions.h"
#include "structs/Facts.h"
#include "structs/Layout.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "llvm/ADT/SmallPtrSet.h"

using namespace clang;

namespace riffle {
namespace {

// The `sizeof`s of structs and the `offsetof`s in an expression, and in the constants that it
// names.
struct Measures {
    std::vector<const RecordDecl *> sized;
    bool hasOffset = false;
    llvm::SmallPtrSet<const Decl *, 4> constants;

    explicit Measures(const Stmt *expression)
    {
        add(expression);
    }

    bool isEmpty() const
    {
        return sized.empty() && !hasOffset;
    }

    void add(const Stmt *part)
    {
        if (part == nullptr || countsElements(part)) {
            return;
        }
        if (const auto *size = dyn_cast<UnaryExprOrTypeTraitExpr>(part)) {
            const RecordDecl *record = recordOf(size->getTypeOfArgument());
            hasOffset |= record != nullptr && size->getKind() != UETT_SizeOf;
            if (record != nullptr && size->getKind() == UETT_SizeOf &&
                !llvm::is_contained(sized, record)) {
                sized.push_back(record);
            }
        } else if (const auto *reference = dyn_cast<DeclRefExpr>(part)) {
            addConstant(reference->getDecl());
        } else {
            hasOffset |= isa<OffsetOfExpr>(part);
            llvm::for_each(part->children(), [&](const Stmt *it) { add(it); });
        }
    }

    void addConstant(const ValueDecl *declaration)
    {
        const Expr *value = nullptr;
        if (const auto *enumerator = dyn_cast<EnumConstantDecl>(declaration)) {
            value = enumerator->getInitExpr();
        } else if (const auto *variable = dyn_cast<VarDecl>(declaration)) {
            QualType type = variable->getType();
            value = type.isConstQualified() && type->isIntegerType() ? variable->getAnyInitializer()
                                                                     : nullptr;
        }
        if (value != nullptr && constants.insert(declaration).second) {
            add(value);
        }
    }

    // `sizeof array / sizeof *array` is the same in any layout.
    static bool countsElements(const Stmt *part)
    {
        const auto *quotient = dyn_cast<BinaryOperator>(part);
        return quotient != nullptr && quotient->getOpcode() == BO_Div &&
               structSizedBy(quotient->getLHS()) != nullptr &&
               structSizedBy(quotient->getLHS()) == structSizedBy(quotient->getRHS());
    }
};

} // namespace

QualType plainType(QualType type)
{
    return QualType(type->getBaseElementTypeUnsafe(), 0).getAtomicUnqualifiedType();
}

const RecordDecl *pointedRecord(QualType type)
{
    return type->isPointerType() ? recordOf(type->getPointeeType()) : nullptr;
}

const FunctionType *functionTypeOf(QualType type)
{
    return (type->isPointerType() ? type->getPointeeType() : type)->getAs<FunctionType>();
}

ArrayRef<QualType> parameterTypesOf(const FunctionType *function)
{
    const auto *prototype = dyn_cast_or_null<FunctionProtoType>(function);
    return prototype == nullptr ? ArrayRef<QualType>() : prototype->getParamTypes();
}

const RecordDecl *recordOf(QualType type)
{
    return type.isNull() ? nullptr : type->getBaseElementTypeUnsafe()->getAsRecordDecl();
}

QualType originalPointee(const Expr *expression)
{
    QualType type = expression->IgnoreParenCasts()->getType();
    // Arithmetic on bytes gives no type of its own, so there the first cast to a struct counts.
    if (isa<BinaryOperator>(expression->IgnoreParenCasts()) && pointedRecord(type) == nullptr) {
        for (const auto *cast = dyn_cast<CastExpr>(expression->IgnoreParens()); cast != nullptr;) {
            cast = dyn_cast<CastExpr>(cast->getSubExpr()->IgnoreParens());
            if (cast != nullptr && pointedRecord(cast->getType()) != nullptr) {
                type = cast->getType();
            }
        }
    }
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

bool pointsAtPayload(const Expr *expression)
{
    if (!pointsPastObject(expression)) {
        return false;
    }
    expression = expression->IgnoreParenCasts();
    if (const auto *sum = dyn_cast<BinaryOperator>(expression)) {
        return cast<IntegerLiteral>(sum->getRHS()->IgnoreParenCasts())->getValue().isOne() &&
               !sum->getLHS()->IgnoreParenImpCasts()->getType()->isArrayType();
    }
    const Expr *element = cast<UnaryOperator>(expression)->getSubExpr()->IgnoreParens();
    return !cast<ArraySubscriptExpr>(element)
                ->getBase()
                ->IgnoreParenImpCasts()
                ->getType()
                ->isArrayType();
}

bool measuresStruct(const Stmt *expression)
{
    return !Measures(expression).isEmpty();
}

std::vector<const RecordDecl *> structsSizedIn(const Expr *expression)
{
    return Measures(expression).sized;
}

bool skipsStruct(const Expr *distance)
{
    distance = distance->IgnoreParenCasts();
    const auto *operation = dyn_cast<BinaryOperator>(distance);
    if (operation == nullptr) {
        return measuresStruct(distance);
    }
    switch (operation->getOpcode()) {
    case BO_Add:
    case BO_And:
        return skipsStruct(operation->getLHS()) || skipsStruct(operation->getRHS());
    case BO_Sub:
        // `size + 8 - 1` is on its way to being rounded, but `size - 4` is inside the struct.
        return isa<BinaryOperator>(operation->getLHS()->IgnoreParenCasts()) &&
               skipsStruct(operation->getLHS());
    default:
        return false;
    }
}

std::vector<const FieldDecl *> fieldsOfNull(const Expr *expression)
{
    const auto *address = dyn_cast<UnaryOperator>(expression->IgnoreParenCasts());
    if (address == nullptr || address->getOpcode() != UO_AddrOf) {
        return {};
    }
    std::vector<const FieldDecl *> fields;
    const Expr *object = address->getSubExpr()->IgnoreParenCasts();
    while (isa<MemberExpr, ArraySubscriptExpr>(object)) {
        if (const auto *member = dyn_cast<MemberExpr>(object)) {
            fields.push_back(cast<FieldDecl>(member->getMemberDecl()));
            object = member->getBase()->IgnoreParenCasts();
        } else {
            object = cast<ArraySubscriptExpr>(object)->getBase()->IgnoreParenCasts();
        }
    }
    return isa<IntegerLiteral>(object) ? fields : std::vector<const FieldDecl *>();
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

bool getsBulkStructs(const CallExpr *call)
{
    const RecordDecl *record = call->getNumArgs() == 1 ? structSizedBy(call->getArg(0)) : nullptr;
    return calledName(call) == "component_bulk" && record != nullptr && isInBulkMemory(record);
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
    return getsBulkStructs(call) || callee->getName().contains_insensitive("alloc") ||
           callee->getName().ends_with_insensitive("free");
}

StringRef calledName(const CallExpr *call)
{
    const auto *callee = dyn_cast_or_null<NamedDecl>(call->getCalleeDecl());
    StringRef name =
        callee == nullptr || callee->getIdentifier() == nullptr ? "" : callee->getName();
    name.consume_front("__builtin_");
    if (name.consume_back("_chk")) {
        name.consume_front("__");
    }
    return name;
}

bool namesMemoryManager(StringRef name)
{
    return name.contains_insensitive("alloc") || name.contains_insensitive("free") ||
           name.contains_insensitive("discard");
}

bool givesNewMemory(const Expr *expression)
{
    const auto *call = dyn_cast<CallExpr>(expression->IgnoreParens());
    return call != nullptr && calledName(call).contains_insensitive("alloc") &&
           call->getType()->isPointerType() && pointedRecord(call->getType()) == nullptr &&
           llvm::any_of(call->arguments(),
                        [](const Expr *it) { return it->getType()->isIntegerType(); });
}

bool hasTag(const Decl *declaration, StringRef prefix)
{
    return llvm::any_of(declaration->specific_attrs<BTFDeclTagAttr>(),
                        [&](const auto *tag) { return tag->getBTFDeclTag().starts_with(prefix); });
}

} // namespace riffle
