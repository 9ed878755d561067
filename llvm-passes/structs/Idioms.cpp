#include "structs/Idioms.h"
#include "structs/Expressions.h"

#include "clang/AST/RecordLayout.h"
#include "clang/Basic/Builtins.h"

using namespace clang;

namespace riffle {
namespace {

constexpr std::array<StringRef, 8> inputOutputFunctions = {"read",  "write",  "pread", "pwrite",
                                                           "fread", "fwrite", "recv",  "send"};

} // namespace

void Idioms::check(const Expr *expression)
{
    if (const auto *cast = dyn_cast<CastExpr>(expression)) {
        checkAnyCast(cast);
    } else if (const auto *binary = dyn_cast<BinaryOperator>(expression)) {
        checkBinary(binary);
    } else if (const auto *offset = dyn_cast<OffsetOfExpr>(expression)) {
        checkOffsetOf(offset);
    } else if (const auto *unary = dyn_cast<UnaryOperator>(expression)) {
        checkUnary(unary);
    } else if (const auto *element = dyn_cast<ArraySubscriptExpr>(expression)) {
        checkElement(element);
    } else if (const auto *call = dyn_cast<CallExpr>(expression)) {
        checkCall(call);
    }
}

void Idioms::checkAnyCast(const CastExpr *cast)
{
    if (isZero(cast)) {
        return;
    }
    if (cast->getCastKind() == CK_PointerToIntegral) {
        findings.rely(Reliance::ToVoid, recordOf(originalPointee(cast)), "", cast->getExprLoc());
    } else if (cast->getType()->isPointerType() &&
               llvm::is_contained({CK_BitCast, CK_IntegralToPointer}, cast->getCastKind())) {
        checkCast(cast);
        checkLiteralSize(cast);
    }
}

void Idioms::checkBinary(const BinaryOperator *operation)
{
    if (operation->getOpcode() == BO_Sub) {
        checkDistance(memberAt(operation->getLHS()), memberAt(operation->getRHS()));
        checkStep(operation->getLHS(), operation->getRHS(), /*isSubtracted=*/true);
        if (findings.valueOf(operation->getRHS()) == 1) {
            checkMask(operation->getLHS());
        }
    } else if (operation->isRelationalOp()) {
        checkOrder(memberAt(operation->getLHS()), memberAt(operation->getRHS()));
    } else if (operation->getOpcode() == BO_Add) {
        checkStep(operation->getLHS(), operation->getRHS(), /*isSubtracted=*/false);
        checkStep(operation->getRHS(), operation->getLHS(), /*isSubtracted=*/false);
    }
}

void Idioms::checkOffsetOf(const OffsetOfExpr *offset)
{
    for (unsigned i = 0; i < offset->getNumComponents(); i++) {
        if (offset->getComponent(i).getKind() == OffsetOfNode::Field) {
            checkOffset(offset, offset->getComponent(i).getField());
        }
    }
}

void Idioms::checkUnary(const UnaryOperator *operation)
{
    for (const FieldDecl *field : fieldsOfNull(operation)) {
        checkOffset(operation, field);
    }
    if (operation->getOpcode() == UO_Minus || operation->getOpcode() == UO_Not) {
        checkMask(operation->getSubExpr());
    }
}

void Idioms::checkElement(const ArraySubscriptExpr *element)
{
    const MemberExpr *member = addressedMember(element->getBase());
    if (member != nullptr && findings.context.hasSameType(member->getType(), element->getType())) {
        relyOnParent(member, "its members are indexed like an array");
    }
    checkStep(element->getBase(), element->getIdx(), /*isSubtracted=*/false);
}

void Idioms::checkCall(const CallExpr *call)
{
    const FunctionDecl *callee = call->getDirectCallee();
    if (callee == nullptr || callee->getIdentifier() == nullptr) {
        return;
    }
    if (llvm::is_contained(inputOutputFunctions, callee->getName())) {
        checkInputOutput(call);
    }
    unsigned kind = callee->getMemoryFunctionKind();
    bool copies =
        llvm::is_contained({Builtin::BImemcpy, Builtin::BImemmove, Builtin::BImemcmp}, kind);
    if (call->getNumArgs() >= 3 && (copies || kind == Builtin::BImemset)) {
        checkSpan(call->getArg(0), call->getArg(2));
        if (copies) {
            checkSpan(call->getArg(1), call->getArg(2));
            checkCopy(call->getArg(0), call->getArg(1));
            checkCopy(call->getArg(1), call->getArg(0));
            checkFixedSpan(call->getArg(1), call->getArg(2));
        } else {
            excuseVoid(call->getArg(0));
        }
        checkFixedSpan(call->getArg(0), call->getArg(2));
    } else if (managesMemory(call)) {
        llvm::for_each(call->arguments(), [&](const Expr *it) { excuseVoid(it); });
    }
}

void Idioms::relyOnParent(const MemberExpr *member, StringRef detail)
{
    findings.rely(Reliance::Detected, cast<FieldDecl>(member->getMemberDecl())->getParent(), detail,
                  member->getExprLoc());
}

void Idioms::checkOffset(const Expr *offset, const FieldDecl *field)
{
    if (!staysLast(field)) {
        findings.rely(Reliance::Detected, field->getParent(),
                      "code computes with a member's offset", offset->getExprLoc());
    }
}

// `size - 1`, `-size` and `~size` make masks, which need the size to stay a power of two. But
// `sizeof(struct tag) - 1` is also the room for all of a struct but its open end.
void Idioms::checkMask(const Expr *size)
{
    const RecordDecl *record = structSizedBy(size);
    if (record != nullptr && llvm::none_of(record->fields(), staysLast) &&
        findings.context.getASTRecordLayout(record).getSize().isPowerOfTwo()) {
        findings.rely(Reliance::Detected, record, "its size makes a mask", size->getExprLoc());
    }
}

// `(char *)record + 8` reaches a member without naming it, and `- 8` one of a struct around it.
void Idioms::checkStep(const Expr *pointer, const Expr *distance, bool isSubtracted)
{
    QualType type = pointer->getType();
    bool countsBytes = type->isPointerType()
                           ? type->getPointeeType()->isCharType() || type->isVoidPointerType()
                           : type->isIntegerType();
    const RecordDecl *record = recordOf(originalPointee(pointer));
    if (!countsBytes || record == nullptr || record->getDefinition() == nullptr ||
        measuresStruct(distance)) {
        return;
    }
    int64_t bytes = findings.valueOf(distance).value_or(0);
    if (bytes == 0) {
        return;
    }
    if ((bytes < 0) != isSubtracted) {
        findings.rely(Reliance::Backwards, record, "", distance->getExprLoc());
    } else {
        findings.rely(Reliance::Detected, record,
                      "code steps through it by a fixed number of bytes", distance->getExprLoc());
    }
}

void Idioms::checkCast(const CastExpr *cast)
{
    QualType from = originalPointee(cast);
    QualType to = cast->getType()->getPointeeType();
    SourceLocation where = cast->getExprLoc();

    // An integer says no more of what it points at than a void pointer does.
    if (from.isNull()) {
        from = findings.context.VoidTy;
    }
    // `(struct base **)&derived` casts the pointer that is stored there, in either direction.
    bool isStored = false;
    while (from->getBaseElementTypeUnsafe()->isPointerType() && to->isPointerType()) {
        from = from->getBaseElementTypeUnsafe()->getPointeeType();
        to = to->getPointeeType();
        isStored = true;
    }
    if (isStored) {
        checkConversion(from, to, where);
        checkConversion(to, from, where);
    } else if (!isHarmless(cast, from, to)) {
        checkConversion(from, to, where);
    }
}

bool Idioms::isHarmless(const CastExpr *cast, QualType from, QualType to) const
{
    return (recordOf(from) != nullptr && pointsPastObject(cast) && !to->isVoidType()) ||
           (from->isVoidType() && managesMemory(cast)) ||
           (to->isVoidType() && harmlessVoids.contains(cast->IgnoreParenCasts()));
}

void Idioms::checkConversion(QualType from, QualType to, SourceLocation where)
{
    const RecordDecl *source = recordOf(from);
    const RecordDecl *target = recordOf(to);

    if (nameOfType(from) == nameOfType(to)) {
        return;
    }
    if (to->isVoidType()) {
        findings.rely(Reliance::ToVoid, source, "", where);
    } else if (to->isCharType()) {
        findings.rely(Reliance::ToBytes, source, "", where);
    } else if (from->isVoidType()) {
        findings.rely(Reliance::FromVoid, target, "", where);
    } else if (from->getBaseElementTypeUnsafe()->isCharType()) {
        findings.rely(Reliance::Detected, target, "it is cast from bytes", where);
    } else if (source != nullptr) {
        findings.rely(Reliance::Cast, source, nameOfType(to), where);
    } else {
        findings.rely(Reliance::Cast, target, nameOfType(from), where);
        if (from->isPointerType()) {
            findings.rely(Reliance::Overlay, target, "", where);
        }
    }
}

void Idioms::excuseVoid(const Expr *argument)
{
    harmlessVoids.insert(argument->IgnoreParenCasts());
}

void Idioms::checkInputOutput(const CallExpr *call)
{
    for (const Expr *argument : call->arguments()) {
        if (argument->getType()->isVoidPointerType()) {
            findings.rely(Reliance::Declared, recordOf(originalPointee(argument)),
                          "it is read or written as bytes", call->getExprLoc());
        }
    }
    // All but `fread` and `fwrite` take a descriptor, a buffer and a length.
    if (call->getNumArgs() >= 3 && call->getArg(0)->getType()->isIntegerType()) {
        checkSpan(call->getArg(1), call->getArg(2));
    }
}

// Bytes that come from a void pointer, or go to one, are taken to be of the same struct.
void Idioms::checkCopy(const Expr *side, const Expr *otherSide)
{
    QualType type = originalPointee(side);
    QualType other = originalPointee(otherSide);
    if (recordOf(type) == nullptr || other.isNull() || other->isVoidType()) {
        return;
    }
    if (nameOfType(type) == nameOfType(other) || pointsPastObject(side)) {
        excuseVoid(side);
    } else {
        findings.rely(Reliance::Detected, recordOf(type),
                      "it is copied or compared as " + nameOfType(other), side->getExprLoc());
    }
}

// A size that is a plain number can't follow a layout. One that is a scalar's `sizeof` means
// just the first member, which a void pointer pins anyway.
void Idioms::checkFixedSpan(const Expr *pointer, const Expr *size)
{
    int64_t bytes = findings.valueOf(size).value_or(0);
    QualType type = originalPointee(pointer);
    if (bytes <= 1 || type.isNull() || measuresStruct(size) || pointsPastObject(pointer)) {
        return;
    }
    if (!type->isVoidType()) {
        findings.rely(Reliance::Detected, recordOf(type),
                      "a fixed number of its bytes is filled or copied", size->getExprLoc());
    } else if (!isa<UnaryExprOrTypeTraitExpr>(size->IgnoreParenCasts())) {
        findings.facts.reliances.push_back({Reliance::Untyped, "", "",
                                            findings.placeOf(size->getExprLoc()),
                                            static_cast<uint64_t>(bytes)});
    }
}

// A size that varies is taken to fit an array or a struct, but not a scalar.
void Idioms::checkSpan(const Expr *pointer, const Expr *size)
{
    const MemberExpr *member = memberAt(pointer);
    if (member != nullptr && !staysLast(cast<FieldDecl>(member->getMemberDecl()))) {
        std::optional<int64_t> bytes = findings.valueOf(size);
        if (bytes ? *bytes > findings.context.getTypeSizeInChars(member->getType()).getQuantity()
                  : member->getType()->isScalarType()) {
            relyOnParent(member, "one copy or fill spans several members");
        }
    }
    const auto *distance = dyn_cast<BinaryOperator>(size->IgnoreParenCasts());
    if (distance != nullptr && distance->getOpcode() == BO_Sub) {
        if (const MemberExpr *end = addressedMember(distance->getLHS())) {
            relyOnParent(end, "one copy or fill spans several members");
        }
    }
}

void Idioms::checkOrder(const MemberExpr *one, const MemberExpr *other)
{
    if (one == nullptr || other == nullptr) {
        return;
    }
    const auto *first = cast<FieldDecl>(one->getMemberDecl());
    const auto *second = cast<FieldDecl>(other->getMemberDecl());
    if (first != second && first->getParent() == second->getParent() && !staysLast(first) &&
        !staysLast(second)) {
        relyOnParent(one, "code asks which of two members comes first");
    }
}

void Idioms::checkDistance(const MemberExpr *end, const MemberExpr *start)
{
    if (end != nullptr && start != nullptr && end->getMemberDecl() != start->getMemberDecl()) {
        relyOnParent(end, "code measures from one member to another");
        relyOnParent(start, "code measures from one member to another");
    }
}

// `(struct tag *)new_object(24)`, where 24 is C's size and the function may be given true sizes
// too.
void Idioms::checkLiteralSize(const CastExpr *cast)
{
    const auto *call = dyn_cast<CallExpr>(cast->getSubExpr()->IgnoreParens());
    const RecordDecl *record = pointedRecord(cast->getType());
    if (call == nullptr || record == nullptr || llvm::any_of(call->arguments(), measuresStruct)) {
        return;
    }
    int64_t size = findings.sizeOf(cast->getType()->getPointeeType());
    for (const Expr *argument : call->arguments()) {
        if (size != 0 && findings.valueOf(argument) == size) {
            findings.rely(Reliance::Detected, record, "a fixed number stands for its size",
                          argument->getExprLoc());
        }
    }
}

} // namespace riffle
