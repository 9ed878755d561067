// Reads a declaration's flows off its syntax, where members still have their names. The order of
// statements plays no part: a flow that is written anywhere may happen at any time.
#include "FlowFinder.h"
#include "FlowRecorder.h"
#include "support/Annotations.h"

#include "clang/AST/Attr.h"
#include "clang/AST/Expr.h"

using namespace clang;

namespace riffle {
namespace {

// A mask of up to so many bits leaves an alignment or an index, and no address.
constexpr unsigned widestHarmlessMask = 32;

// What an expression that can be assigned to stands for.
struct Place {
    Holder holder = {};  // if it is named
    Holder pointer = {}; // through which it, or the struct around it, was reached
    bool isMember = false;
};

class FlowFinder {
public:
    explicit FlowFinder(NamedDecl &owner)
        : flows(owner), context(owner.getASTContext()), function(dyn_cast<FunctionDecl>(&owner))
    {
    }
    void declare(const VarDecl &variable);
    void visit(const Stmt *statement);

    FlowRecorder flows;

private:
    Place placeOf(const Expr *expression);
    Place placeOfMember(const MemberExpr &member);
    Holder addressOf(const Expr *expression);
    Holder addressOf(const FunctionDecl &target);
    Holder load(const Place &place);
    void store(const Place &place, const Holder &value);
    void initialize(const Holder &holder, const Expr *value, bool isLocal);
    Holder valueOf(const Expr *expression);
    Holder valueOfCast(const CastExpr &cast);
    Holder valueOfUnary(const UnaryOperator &operation);
    Holder valueOfBinary(const BinaryOperator &operation);
    Holder arithmetic(const BinaryOperator &operation, const Holder &left, const Holder &right);
    Holder valueOfCall(const CallExpr &call);
    Holder allocate(const CallExpr &call, QualType type);
    bool isSmallConstant(const Expr *expression) const;

    ASTContext &context;
    const FunctionDecl *function;
};

bool holdsRecords(QualType type)
{
    return type->getBaseElementTypeUnsafe()->isRecordType();
}

// The programmer has said that what is stored there needs no conversion.
bool isExempt(const FieldDecl &field)
{
    return llvm::any_of(field.specific_attrs<BTFDeclTagAttr>(), [](const BTFDeclTagAttr *tag) {
        StringRef words = tag->getBTFDeclTag();
        return words.consume_front(annotationPrefix) && (words == "opaque" || words == "instance");
    });
}

// The members of a local union are one holder, since that is how C turns a pointer into a number.
Place FlowFinder::placeOfMember(const MemberExpr &member)
{
    const auto *field = cast<FieldDecl>(member.getMemberDecl());
    const auto *named = dyn_cast<DeclRefExpr>(member.getBase()->IgnoreParens());

    if (named != nullptr && field->getParent()->isUnion() &&
        cast<VarDecl>(named->getDecl())->hasLocalStorage()) {
        return placeOf(named);
    }
    Holder pointer =
        member.isArrow() ? valueOf(member.getBase()) : placeOf(member.getBase()).pointer;
    return {flows.of(*field), isExempt(*field) || isMessageField(*field) ? "" : pointer, true};
}

Place FlowFinder::placeOf(const Expr *expression)
{
    expression = expression->IgnoreParens();
    if (const auto *named = dyn_cast<DeclRefExpr>(expression)) {
        const auto *variable = dyn_cast<VarDecl>(named->getDecl());
        return {variable != nullptr ? flows.of(*variable) : ""};
    }
    if (const auto *member = dyn_cast<MemberExpr>(expression)) {
        return placeOfMember(*member);
    }
    if (const auto *element = dyn_cast<ArraySubscriptExpr>(expression)) {
        visit(element->getIdx());
        return {"", flows.derive(Flow::Offset, valueOf(element->getBase()))};
    }
    if (const auto *operation = dyn_cast<UnaryOperator>(expression);
        operation != nullptr && operation->getOpcode() == UO_Deref) {
        return {"", valueOf(operation->getSubExpr())};
    }
    if (const auto *literal = dyn_cast<CompoundLiteralExpr>(expression)) {
        Holder holder = flows.temporary();
        initialize(holder, literal->getInitializer(), true);
        return {holder};
    }
    visit(expression);
    return {};
}

Holder FlowFinder::addressOf(const FunctionDecl &target)
{
    std::string own = flows.callee(target);
    std::string indirect = FlowRecorder::callee(target.getType());

    for (unsigned i = 0; i < target.getNumParams(); i++) {
        flows.add(Flow::Copy, FlowRecorder::parameter(own, i),
                  FlowRecorder::parameter(indirect, i));
    }
    flows.add(Flow::Copy, FlowRecorder::result(indirect), FlowRecorder::result(own));
    return flows.derive(Flow::Address, anyObject.str());
}

Holder FlowFinder::addressOf(const Expr *expression)
{
    const auto *named = dyn_cast<DeclRefExpr>(expression->IgnoreParens());
    if (named != nullptr && isa<FunctionDecl>(named->getDecl())) {
        return addressOf(*cast<FunctionDecl>(named->getDecl()));
    }
    Place place = placeOf(expression);
    if (!place.isMember && !place.pointer.empty()) {
        return place.pointer;
    }
    bool isHolder = !place.holder.empty() && !holdsRecords(expression->getType());
    return flows.either(flows.derive(Flow::Address, isHolder ? place.holder : anyObject.str()),
                        place.pointer);
}

Holder FlowFinder::load(const Place &place)
{
    return place.isMember || place.pointer.empty() ? place.holder
                                                   : flows.derive(Flow::Load, place.pointer);
}

// A member's struct may have been laid over bytes or bulk memory, which then hold the value too.
void FlowFinder::store(const Place &place, const Holder &value)
{
    flows.add(Flow::Copy, place.holder, value);
    flows.add(Flow::Store, place.pointer, value);
}

void FlowFinder::initialize(const Holder &holder, const Expr *value, bool isLocal)
{
    const auto *list = dyn_cast<InitListExpr>(value);
    if (list == nullptr) {
        flows.add(Flow::Copy, holder, valueOf(value));
        return;
    }
    const RecordDecl *record = list->getType()->getAsRecordDecl();
    const FieldDecl *chosen = list->getInitializedFieldInUnion();
    if (record == nullptr || record->isUnion()) {
        for (const Expr *element : list->inits()) {
            initialize(chosen != nullptr ? flows.of(*chosen) : holder, element, false);
        }
        flows.add(Flow::Copy, holder, isLocal && chosen != nullptr ? flows.of(*chosen) : "");
        return;
    }
    unsigned position = 0;
    for (const FieldDecl *field : record->fields()) {
        if (!field->isUnnamedBitField() && position < list->getNumInits()) {
            initialize(flows.of(*field), list->getInit(position++), false);
        }
    }
}

Holder FlowFinder::allocate(const CallExpr &call, QualType type)
{
    Holder result = valueOfCall(call);

    if (holdsRecords(type)) {
        return result;
    }
    Holder site = flows.allocationAt(call.getExprLoc());
    flows.add(Flow::Copy, site, flows.derive(Flow::Load, result)); // what realloc keeps
    return flows.either(flows.derive(Flow::Address, site), result);
}

Holder FlowFinder::valueOfCast(const CastExpr &cast)
{
    const Expr *operand = cast.getSubExpr();

    switch (cast.getCastKind()) {
    case CK_LValueToRValue:
        return load(placeOf(operand));
    case CK_ArrayToPointerDecay:
    case CK_FunctionToPointerDecay:
        return addressOf(operand);
    default:
        break;
    }
    QualType to = cast.getType()->getPointeeType();
    QualType from = operand->getType()->getPointeeType();
    const auto *call = dyn_cast<CallExpr>(operand);
    if (!to.isNull() && call != nullptr && call->getDirectCallee() != nullptr &&
        call->getDirectCallee()->hasAttr<MSAllocatorAttr>() && isa<CStyleCastExpr>(cast)) {
        return allocate(*call, to);
    }
    Holder value = valueOf(operand);
    if (to.isNull() || from.isNull()) {
        return value;
    }
    const auto *member = dyn_cast<MemberExpr>(operand->IgnoreParenImpCasts());
    if (to->isRecordType() && member != nullptr &&
        isMessageField(*llvm::cast<FieldDecl>(member->getMemberDecl()))) {
        flows.markAsMessage(*to->getAsRecordDecl());
    }
    // This is how a struct is handed to memcpy, or to a function that calls it.
    if (to->isVoidType() && to.isConstQualified() && from->isRecordType()) {
        return flows.either(
            value, flows.derive(Flow::Address, flows.contentsOf(*from->getAsRecordDecl())));
    }
    return value;
}

Holder FlowFinder::valueOfUnary(const UnaryOperator &operation)
{
    const Expr *operand = operation.getSubExpr();

    if (operation.getOpcode() == UO_AddrOf) {
        return addressOf(operand);
    }
    if (operation.isIncrementDecrementOp() && canHoldAddress(context, operand->getType())) {
        Place place = placeOf(operand);
        Holder stepped = flows.derive(Flow::Offset, load(place));
        store(place, stepped);
        return stepped;
    }
    Holder value = valueOf(operand);
    bool encodes = operation.getOpcode() == UO_Not || operation.getOpcode() == UO_Minus;
    return encodes ? flows.derive(Flow::Encoding, value) : value;
}

bool FlowFinder::isSmallConstant(const Expr *expression) const
{
    std::optional<llvm::APSInt> constant = expression->getIntegerConstantExpr(context);

    return constant && constant->getActiveBits() <= widestHarmlessMask;
}

Holder FlowFinder::arithmetic(const BinaryOperator &operation, const Holder &left,
                              const Holder &right)
{
    BinaryOperatorKind kind = operation.getOpcode();

    if (operation.isCompoundAssignmentOp()) {
        kind = BinaryOperator::getOpForCompoundAssignment(kind);
    }
    if (operation.getType()->isPointerType()) {
        return flows.derive(Flow::Offset,
                            operation.getLHS()->getType()->isPointerType() ? left : right);
    }
    if (!canHoldAddress(context, operation.getType()) ||
        operation.getLHS()->getType()->isPointerType() || kind == BO_Rem ||
        (kind == BO_And && isSmallConstant(operation.getRHS()))) {
        return "";
    }
    if (kind == BO_Sub) {
        return flows.derive(Flow::Difference, left, right);
    }
    bool keepsAddress = kind == BO_Add || kind == BO_And || kind == BO_Or;
    return flows.derive(keepsAddress ? Flow::Offset : Flow::Encoding, flows.either(left, right));
}

Holder FlowFinder::valueOfBinary(const BinaryOperator &operation)
{
    const Expr *right = operation.getRHS();
    QualType type = operation.getType();

    if (!operation.isAssignmentOp()) {
        Holder first = valueOf(operation.getLHS());
        Holder second = valueOf(right);
        return operation.isCommaOp() ? second : arithmetic(operation, first, second);
    }
    Place place = placeOf(operation.getLHS());
    Holder value;
    if (operation.isCompoundAssignmentOp()) {
        value = arithmetic(operation, load(place), valueOf(right));
    } else if (type->isCharType() && right->IgnoreParenImpCasts()->isLValue()) {
        value = load(placeOf(right->IgnoreParenImpCasts())); // a loop that does as memcpy does
    } else if (type->isRecordType() && !place.pointer.empty()) {
        visit(right);
        flows.add(Flow::Store, place.pointer, flows.contentsOf(*type->getAsRecordDecl()));
    } else {
        value = valueOf(right);
    }
    store(place, value);
    return value;
}

Holder FlowFinder::valueOfCall(const CallExpr &call)
{
    const FunctionDecl *direct = call.getDirectCallee();
    SmallVector<Holder> arguments;

    for (const Expr *argument : call.arguments()) {
        arguments.push_back(valueOf(argument));
    }
    Holder fresh =
        call.getType()->isPointerType() ? flows.derive(Flow::Address, anyObject.str()) : "";
    StringRef name = direct != nullptr ? direct->getName() : "";
    name.consume_front("__builtin_");
    if (name.starts_with("component_bulk")) {
        return flows.derive(Flow::Address, bulkHolder.str());
    }
    // The library's functions have callers everywhere, which must not be mixed up.
    if (arguments.size() > 1 && llvm::is_contained({"memcpy", "memmove", "mempcpy"}, name)) {
        flows.add(Flow::Store, arguments[0], flows.derive(Flow::Load, arguments[1]));
        return arguments[0];
    }
    if (direct != nullptr &&
        (direct->getBuiltinID() != 0 || llvm::is_contained(typedAllocators, name))) {
        bool isDerived = !fresh.empty() && !arguments.empty() && !name.contains("dup") &&
                         call.getArg(0)->getType()->isPointerType();
        return flows.either(fresh, isDerived ? arguments[0] : "");
    }
    if (direct == nullptr) {
        visit(call.getCallee());
    }
    std::string callee = direct != nullptr
                             ? flows.callee(*direct)
                             : FlowRecorder::callee(call.getCallee()->getType()->getPointeeType());
    for (unsigned i = 0; i < arguments.size(); i++) {
        flows.add(Flow::Copy, FlowRecorder::parameter(callee, i), arguments[i]);
    }
    return flows.either(fresh, FlowRecorder::result(callee));
}

Holder FlowFinder::valueOf(const Expr *expression)
{
    Holder value;

    expression = expression->IgnoreParens();
    if (const auto *cast = dyn_cast<CastExpr>(expression)) {
        value = valueOfCast(*cast);
    } else if (const auto *unary = dyn_cast<UnaryOperator>(expression)) {
        value = valueOfUnary(*unary);
    } else if (const auto *binary = dyn_cast<BinaryOperator>(expression)) {
        value = valueOfBinary(*binary);
    } else if (const auto *call = dyn_cast<CallExpr>(expression)) {
        value = valueOfCall(*call);
    } else if (const auto *choice = dyn_cast<AbstractConditionalOperator>(expression)) {
        visit(choice->getCond());
        Holder first = valueOf(choice->getTrueExpr());
        value = flows.either(first, valueOf(choice->getFalseExpr()));
    } else if (const auto *shared = dyn_cast<OpaqueValueExpr>(expression)) {
        value = shared->getSourceExpr() != nullptr ? valueOf(shared->getSourceExpr()) : "";
    } else if (const auto *block = dyn_cast<StmtExpr>(expression)) {
        visit(block->getSubStmt());
        const auto *last = dyn_cast_or_null<Expr>(block->getSubStmt()->body_back());
        value = last != nullptr ? valueOf(last) : "";
    } else if (isa<InitListExpr>(expression)) {
        initialize("", expression, false);
    } else if (!isa<UnaryExprOrTypeTraitExpr>(expression)) {
        for (const Stmt *child : expression->children()) {
            visit(child);
        }
    }
    return canHoldAddress(context, expression->getType()) ? value : "";
}

void FlowFinder::declare(const VarDecl &variable)
{
    if (variable.hasInit()) {
        initialize(flows.of(variable), variable.getInit(), variable.hasLocalStorage());
    }
}

void FlowFinder::visit(const Stmt *statement)
{
    if (const auto *expression = dyn_cast_or_null<Expr>(statement)) {
        valueOf(expression);
    } else if (const auto *declarations = dyn_cast_or_null<DeclStmt>(statement)) {
        for (const Decl *declaration : declarations->decls()) {
            if (const auto *variable = dyn_cast<VarDecl>(declaration)) {
                declare(*variable);
            }
        }
    } else if (const auto *exit = dyn_cast_or_null<ReturnStmt>(statement);
               exit != nullptr && exit->getRetValue() != nullptr) {
        flows.add(Flow::Copy, FlowRecorder::result(flows.callee(*function)),
                  valueOf(exit->getRetValue()));
    } else if (statement != nullptr) {
        for (const Stmt *child : statement->children()) {
            visit(child);
        }
    }
}

} // namespace

void noteFlows(Decl &declaration)
{
    auto *variable = dyn_cast<VarDecl>(&declaration);
    auto *function = dyn_cast<FunctionDecl>(&declaration);

    if (declaration.isInvalidDecl() ||
        (variable == nullptr &&
         (function == nullptr || !function->doesThisDeclarationHaveABody()))) {
        return;
    }
    FlowFinder finder(cast<NamedDecl>(declaration));
    if (variable != nullptr) {
        finder.declare(*variable);
    } else {
        finder.visit(function->getBody());
    }
    finder.flows.finish();
}

} // namespace riffle
