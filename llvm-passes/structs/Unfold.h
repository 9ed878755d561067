// Clang works out whatever it can while it compiles, and would do so with the canonical layout.
#ifndef RIFFLE_STRUCTS_UNFOLD_H
#define RIFFLE_STRUCTS_UNFOLD_H

#include "support/LateStruct.h"

#include "clang/AST/Decl.h"

namespace riffle {

using LateStructs = llvm::DenseMap<const clang::RecordDecl *, LateStruct>;

// Rewrites a function so that nothing in it which depends on a layout looks constant.
void unfold(clang::Decl *declaration, const LateStructs &lateStructs);

// Calls `pin` for each struct on whose layout a constant depends that no rewriting can reach.
using FoldedLayoutVisitor = llvm::function_ref<void(const clang::RecordDecl *,
                                                    llvm::StringRef reason, clang::SourceLocation)>;
void findFoldedLayouts(clang::ASTContext &context, FoldedLayoutVisitor pin);

// The members on the way to the lvalue whose address `expression` takes, if it takes one.
llvm::SmallVector<const clang::FieldDecl *> membersInAddress(const clang::Stmt *expression);

// Whether an initializer gives nothing but zeros.
bool isAllZeros(const clang::Expr *initializer, const clang::ASTContext &context);

} // namespace riffle

#endif
