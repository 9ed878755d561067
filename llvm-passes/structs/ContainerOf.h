// `(struct outer *)((char *)member - offsetof(struct outer, member))` finds the struct around a
// member in any layout. This knows its spellings, so that the rest of the scan can pass over them.
#ifndef RIFFLE_STRUCTS_CONTAINER_OF_H
#define RIFFLE_STRUCTS_CONTAINER_OF_H

#include "clang/AST/Expr.h"
#include "llvm/ADT/DenseSet.h"

namespace riffle {

class ContainerOfParts {
public:
    // Finds each `container_of` in a function's body or an initializer.
    void collect(const clang::Stmt *code);

    // An operand of `sizeof` or `typeof`, where `&((struct tag *)0)->member` gives no offset.
    void addTypeCheck(const clang::Stmt *operand);

    // Whether this is its subtraction, its offset, or one of the casts around these.
    bool contains(const clang::Expr *expression) const
    {
        return parts.contains(expression);
    }

    // The struct that the subtraction finds. Null for any other operation.
    const clang::RecordDecl *outerStruct(const clang::BinaryOperator *operation) const
    {
        return outerStructs.lookup(operation);
    }

private:
    llvm::DenseMap<const clang::BinaryOperator *, const clang::RecordDecl *> outerStructs;
    llvm::DenseSet<const clang::Expr *> parts;
    llvm::DenseMap<const clang::Decl *, unsigned> references;
    std::vector<const clang::VarDecl *> temporaries;

    void search(const clang::Stmt *code);
    void addCasts(const clang::Expr *expression);
    void addResultCasts(const clang::Expr *expression, const clang::RecordDecl *outer);
    void addOffset(const clang::Expr *offset);
};

} // namespace riffle

#endif
