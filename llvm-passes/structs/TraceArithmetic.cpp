// Follows addresses and sizes through operators.
#include "structs/Expressions.h"
#include "structs/Tracer.h"

using namespace clang;

namespace riffle {
namespace {

// No address survives a mask as small as this.
constexpr int64_t largestLowMask = 0xffffffff;
constexpr int64_t widestShift = 32;

// A step this long leads to another mapping of the same memory, as in a kernel.
constexpr int64_t farStep = int64_t{1} << 30;

uint64_t elementSize(const Findings &findings, QualType pointer)
{
    return pointer->isPointerType() ? findings.sizeOf(pointer->getPointeeType()) : 1;
}

} // namespace

Held Tracer::traceSize(const Expr *size)
{
    if (!measuresStruct(size)) {
        return {};
    }
    Held value = fresh(size->getType());
    Origin origin{Origin::Size, value.holder, findings.placeOf(size->getExprLoc())};
    origin.amount = findings.valueOf(size).value_or(0);
    std::vector<const RecordDecl *> records = structsSizedIn(size);
    if (records.empty()) {
        holders.addOrigin(origin);
    }
    for (const RecordDecl *record : records) {
        origin.tag = tagOf(record);
        holders.addOrigin(origin);
    }
    return value;
}

Held Tracer::traceUnary(const UnaryOperator *operation)
{
    const Expr *operand = operation->getSubExpr();
    if (operation->getOpcode() == UO_AddrOf) {
        return fieldsOfNull(operation).empty() ? traceAddress(operand, operation->getType())
                                               : Held{};
    }
    if (operation->getOpcode() == UO_Deref) {
        return traceAccess(operation, operand, nullptr);
    }
    Held value = trace(operand);
    if (operation->isIncrementDecrementOp()) {
        traceFixedStep(value, operation->isIncrementOp() ? 1 : -1, value, operation->getExprLoc());
    } else if (operation->getOpcode() == UO_LNot) {
        return {};
    } else if (operation->getOpcode() != UO_Plus && value.holder != noHolder) {
        Held mask = fresh(operation->getType());
        holders.addFlow({Flow::Mask, value.holder, mask.holder});
        return mask;
    }
    return value;
}

Held Tracer::traceBinary(const BinaryOperator *operation)
{
    const Expr *left = operation->getLHS();
    const Expr *right = operation->getRHS();
    BinaryOperatorKind kind = operation->getOpcode();
    if (kind == BO_Assign) {
        stores.insert(left->IgnoreParens());
    } else if (operation->isAdditiveOp()) {
        noteHeaderCast(left, right, kind == BO_Sub);
    }
    Held first = trace(left);
    Held second = trace(right);
    if (kind == BO_Assign) {
        holders.assign(second, first, operation->getExprLoc());
        return first;
    }
    if (kind == BO_Comma) {
        return second;
    }
    if (const RecordDecl *outer = containerOf.outerStruct(operation)) {
        QualType pointer = findings.context.getPointerType(findings.context.getRecordType(outer));
        return {holders.untyped({noHolder, pointer}, operation->getExprLoc()),
                operation->getType()};
    }
    if (operation->isLogicalOp() || (first.holder == noHolder && second.holder == noHolder)) {
        return {};
    }
    if (operation->isCompoundAssignmentOp()) {
        kind = BinaryOperator::getOpForCompoundAssignment(kind);
    }
    traceSizeUse(left, kind, right, /*isLeft=*/true);
    traceSizeUse(right, kind, left, /*isLeft=*/false);
    if (operation->isComparisonOp()) {
        return {};
    }
    Held result = traceArithmetic(operation, kind);
    if (operation->isCompoundAssignmentOp()) {
        holders.addFlow({Flow::Copy, result.holder, first.holder});
        return first;
    }
    return result;
}

Held Tracer::traceArithmetic(const BinaryOperator *operation, BinaryOperatorKind kind)
{
    const Expr *left = operation->getLHS();
    const Expr *right = operation->getRHS();
    Held first = trace(left);
    Held second = trace(right);
    bool isLessOne = kind == BO_Sub && findings.valueOf(right) == 1;
    bool isBitwise = BinaryOperator::isBitwiseOp(kind);
    if (!isLessOne && !isBitwise && findings.valueOf(operation)) {
        return traceSize(operation);
    }

    Held result = fresh(operation->getType());
    if (kind == BO_Add || (kind == BO_Sub && !second.type->isPointerType())) {
        traceStep(first, right, kind == BO_Sub, result);
    }
    if (kind == BO_Add) {
        traceStep(second, left, /*isSubtracted=*/false, result);
    }
    if (!first.type->isIntegerType() || !second.type->isIntegerType()) {
        return result;
    }
    Flow::Kind flow = Flow::Derive;
    if (isLessOne) {
        flow = Flow::Mask;
    } else if (kind == BO_Mul || kind == BO_Shl) {
        flow = Flow::Scale;
    } else if (isBitwise && holders.canHideAddress(result.type)) {
        // A tag in an address's spare bits is set or cleared.
        int64_t mask = findings.valueOf(right).value_or(-1);
        if (kind != BO_And || mask < 0 || mask > largestLowMask) {
            flow = Flow::Bits;
        }
    }
    holders.addFlow({flow, first.holder, result.holder});
    if (kind != BO_Div) {
        holders.addFlow({flow, second.holder, result.holder});
    }
    return result;
}

void Tracer::traceStep(Held from, const Expr *distance, bool isSubtracted, Held to)
{
    Held length = trace(distance);
    if (from.holder == noHolder || !holders.canHideAddress(from.type) ||
        !length.type->isIntegerType()) {
        return;
    }
    SourceLocation where = distance->getExprLoc();
    std::optional<int64_t> elements = findings.valueOf(distance);
    if (skipsStruct(distance)) {
        holders.assign(from, to, where, Flow::Past);
    } else if (elements) {
        traceFixedStep(from, isSubtracted ? -*elements : *elements, to, where);
    } else {
        // An integer minus another is mostly the distance between two addresses.
        if (from.type->isPointerType() || !isSubtracted) {
            use(Use::Step, from.holder, where, elementSize(findings, from.type), length.holder);
        }
        holders.addFlow({Flow::Step, from.holder, to.holder, length.holder});
        holders.sharePointee(from, to);
    }
}

void Tracer::traceFixedStep(Held from, int64_t elements, Held to, SourceLocation where)
{
    if (!holders.canHideAddress(from.type)) {
        return;
    }
    bool staysPut = elements == 0 || elements >= farStep || elements <= -farStep;
    if (!staysPut) {
        use(elements < 0 ? Use::Backwards : Use::Step, from.holder, where,
            elementSize(findings, from.type));
    }
    holders.addFlow({staysPut ? Flow::Copy : Flow::Step, from.holder, to.holder});
    holders.sharePointee(from, to);
}

void Tracer::traceSizeUse(const Expr *size, BinaryOperatorKind kind, const Expr *other, bool isLeft)
{
    Held value = trace(size);
    if (value.holder == noHolder || !value.type->isIntegerType()) {
        return;
    }
    SourceLocation where = size->getExprLoc();
    std::optional<int64_t> constant = findings.valueOf(other);
    if (kind == BO_And || (kind == BO_Or && !constant)) {
        use(Use::Mask, value.holder, where);
    } else if (BinaryOperator::isShiftOp(kind) && !isLeft) {
        use(Use::Shift, value.holder, where);
    }
    if (constant.value_or(0) <= 0) {
        return;
    }
    uint64_t number = constant.value_or(0);
    if (measuresStruct(other)) {
        // Two structs that are equally long in C need not stay so.
        if (BinaryOperator::isEqualityOp(kind) && findings.valueOf(size) &&
            structsSizedIn(size) != structsSizedIn(other)) {
            use(Use::Equal, value.holder, where, number);
        }
    } else if (BinaryOperator::isEqualityOp(kind)) {
        use(Use::Equal, value.holder, where, number);
    } else if (BinaryOperator::isRelationalOp(kind)) {
        bool includesBound = (kind == BO_LE || kind == BO_GT) == isLeft;
        use(Use::AtMost, value.holder, where, includesBound ? number : number - 1);
    } else if (kind == BO_Div || kind == BO_Rem) {
        Use::Kind divisor = kind == BO_Div ? Use::Divisor : Use::Multiple;
        use(isLeft ? Use::Dividend : divisor, value.holder, where, number);
    } else if (kind == BO_Shr && isLeft && number < widestShift) {
        use(Use::Dividend, value.holder, where, uint64_t{1} << number);
    }
}

void Tracer::noteHeaderCast(const Expr *pointer, const Expr *distance, bool isSubtracted)
{
    if (pointedRecord(pointer->getType()) != nullptr && isa<CastExpr>(pointer->IgnoreParens()) &&
        findings.valueOf(distance) == (isSubtracted ? 1 : -1)) {
        headerCasts.insert(pointer->IgnoreParens());
    }
}

} // namespace riffle
