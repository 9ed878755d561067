// What the scan asks about one type or one expression.
#ifndef RIFFLE_STRUCTS_EXPRESSIONS_H
#define RIFFLE_STRUCTS_EXPRESSIONS_H

#include "clang/AST/Expr.h"

namespace riffle {

// The struct or union that the type is, or is an array of.
const clang::RecordDecl *recordOf(clang::QualType type);

// An array's element, and without qualifiers or `_Atomic`.
clang::QualType plainType(clang::QualType type);

// The struct or union that the type is a pointer to.
const clang::RecordDecl *pointedRecord(clang::QualType type);

// Of a function, or of a pointer to one. Null for any other type, and that has no parameters.
const clang::FunctionType *functionTypeOf(clang::QualType type);
llvm::ArrayRef<clang::QualType> parameterTypesOf(const clang::FunctionType *function);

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

// The same, but only by one step, and not in a declared array, where the next element would be.
bool pointsAtPayload(const clang::Expr *expression);

// Whether it has a `sizeof` of a struct or an `offsetof` in it, and so follows the layout.
bool measuresStruct(const clang::Stmt *expression);

// The structs whose `sizeof` it has in it.
std::vector<const clang::RecordDecl *> structsSizedIn(const clang::Expr *expression);

// Whether a step this long leads to what follows a struct, as `sizeof(struct tag) + extra` does.
bool skipsStruct(const clang::Expr *distance);

// The members in `&((struct tag *)0)->member.inner`, the old way to write offsetof.
std::vector<const clang::FieldDecl *> fieldsOfNull(const clang::Expr *expression);

// The struct in `sizeof(struct tag)`, or in a multiple of that.
const clang::RecordDecl *structSizedBy(const clang::Expr *expression);

// `0` or `NULL`.
bool isZero(const clang::Expr *expression);

// `component_bulk(count * sizeof(struct tag))`, of a struct that is marked for it.
bool getsBulkStructs(const clang::CallExpr *call);

// A call that takes or gives memory, whatever is in it: `malloc`, `free` and their wrappers. Or a
// choice between such calls and `NULL`.
bool managesMemory(const clang::Expr *expression);

// Of the function, or of the pointer to it. A builtin goes by the library's name for it.
llvm::StringRef calledName(const clang::CallExpr *call);

// Whether the name has `alloc`, `free` or `discard` in it.
bool namesMemoryManager(llvm::StringRef name);

// A call with `alloc` in its name, that takes a number and gives an untyped pointer.
bool givesNewMemory(const clang::Expr *expression);

// Whether one of its `btf_decl_tag`s starts so.
bool hasTag(const clang::Decl *declaration, llvm::StringRef prefix);

} // namespace riffle

#endif
