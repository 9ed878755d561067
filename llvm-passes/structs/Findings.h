// The facts about one file, while the parts of the scan add to them.
#ifndef RIFFLE_STRUCTS_FINDINGS_H
#define RIFFLE_STRUCTS_FINDINGS_H

#include "structs/Facts.h"

#include "clang/AST/ASTContext.h"

namespace riffle {

class Findings {
public:
    explicit Findings(clang::ASTContext &context) : context(context)
    {
    }

    clang::ASTContext &context;
    Facts facts;

    std::pair<std::string, unsigned> fileAndLine(clang::SourceLocation where) const;

    // `file.c:12`
    std::string placeOf(clang::SourceLocation where) const;

    // Of a constant, with C's layouts.
    std::optional<int64_t> valueOf(const clang::Expr *expression) const;

    // Zero if the type has no fixed size.
    uint64_t sizeOf(clang::QualType type) const;

    // Does nothing without a record.
    void rely(Reliance::Kind kind, const clang::RecordDecl *record, llvm::StringRef detail,
              clang::SourceLocation where);
};

} // namespace riffle

#endif
