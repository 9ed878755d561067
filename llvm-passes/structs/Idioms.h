// Finds the reliances on a layout that show in one expression.
#ifndef RIFFLE_STRUCTS_IDIOMS_H
#define RIFFLE_STRUCTS_IDIOMS_H

#include "structs/Findings.h"

#include "clang/AST/Expr.h"

namespace riffle {

class Idioms {
public:
    explicit Idioms(Findings &findings) : findings(findings)
    {
    }

    // An expression must be checked before its operands.
    void check(const clang::Expr *expression);

private:
    Findings &findings;
    llvm::DenseSet<const clang::Expr *> harmlessVoids; // as `void *`, these show no member

    void checkAnyCast(const clang::CastExpr *cast);
    void checkBinary(const clang::BinaryOperator *operation);
    void checkOffsetOf(const clang::OffsetOfExpr *offset);
    void checkUnary(const clang::UnaryOperator *operation);
    void checkElement(const clang::ArraySubscriptExpr *element);
    void checkCall(const clang::CallExpr *call);
    void relyOnParent(const clang::MemberExpr *member, clang::StringRef detail);
    void checkOffset(const clang::Expr *offset, const clang::FieldDecl *field);
    void checkMask(const clang::Expr *size);
    void checkStep(const clang::Expr *pointer, const clang::Expr *distance, bool isSubtracted);
    void checkCast(const clang::CastExpr *cast);
    bool isHarmless(const clang::CastExpr *cast, clang::QualType from, clang::QualType to) const;
    void checkConversion(clang::QualType from, clang::QualType to, clang::SourceLocation where);
    void excuseVoid(const clang::Expr *argument);
    void checkInputOutput(const clang::CallExpr *call);
    void checkCopy(const clang::Expr *side, const clang::Expr *otherSide);
    void checkFixedSpan(const clang::Expr *pointer, const clang::Expr *size);
    void checkSpan(const clang::Expr *pointer, const clang::Expr *size);
    void checkOrder(const clang::MemberExpr *one, const clang::MemberExpr *other);
    void checkDistance(const clang::MemberExpr *end, const clang::MemberExpr *start);
    void checkLiteralSize(const clang::CastExpr *cast);
};

} // namespace riffle

#endif
