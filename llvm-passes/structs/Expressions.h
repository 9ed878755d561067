// What the scan asks about one type or one expression.
#ifndef RIFFLE_STRUCTS_EXPRESSIONS_H
#define RIFFLE_STRUCTS_EXPRESSIONS_H

#include "clang/AST/Expr.h"

namespace riffle {

// The struct or union that the type is, or is an array of.
const clang::RecordDecl *recordOf(clang::QualType type);

// As Member::type spells it.
std::string nameOfType(clang::QualType type);

// What an expression points at, seen through all its casts. Null if it is no pointer.
clang::QualType originalPointee(const clang::Expr *expression);

// The member in `&pointer->member`.
const clang::MemberExpr *addressedMember(const clang::Expr *expression);

// The same, or the array in `pointer->array`.
const clang::MemberExpr *memberAt(const clang::Expr *expression);

// `header + 1` or `&header[1]`: the memory after an object, rather than the object.
bool pointsPastObject(const clang::Expr *expression);

// Whether it has a `sizeof` of a struct or an `offsetof` in it, and so follows the layout.
bool measuresStruct(const clang::Stmt *expression);

// The struct in `sizeof(struct tag)`, or in a multiple of that.
const clang::RecordDecl *structSizedBy(const clang::Expr *expression);

// `0` or `NULL`.
bool isZero(const clang::Expr *expression);

// A call that takes or gives memory, whatever is in it: `malloc`, `free` and their wrappers. Or a
// choice between such calls and `NULL`.
bool managesMemory(const clang::Expr *expression);

} // namespace riffle

#endif
