#include "structs/Findings.h"

#include "clang/AST/Expr.h"
#include "clang/Basic/FileManager.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/Support/Path.h"

using namespace clang;

namespace riffle {

std::pair<std::string, unsigned> Findings::fileAndLine(SourceLocation where) const
{
    PresumedLoc presumed = context.getSourceManager().getPresumedLoc(where);
    if (presumed.isInvalid()) {
        return {"", 0};
    }
    SmallString<0> path(presumed.getFilename());
    context.getSourceManager().getFileManager().makeAbsolutePath(path);
    llvm::sys::path::remove_dots(path, /*remove_dot_dot=*/true);
    return {std::string(path), presumed.getLine()};
}

std::string Findings::placeOf(SourceLocation where) const
{
    PresumedLoc presumed = context.getSourceManager().getPresumedLoc(where);
    if (presumed.isInvalid()) {
        return ":0";
    }
    return (llvm::sys::path::filename(presumed.getFilename()) + ":" + Twine(presumed.getLine()))
        .str();
}

std::optional<int64_t> Findings::valueOf(const Expr *expression) const
{
    Expr::EvalResult result;
    if (!expression->EvaluateAsInt(result, context)) {
        return std::nullopt;
    }
    return static_cast<int64_t>(result.Val.getInt().extOrTrunc(64).getZExtValue());
}

uint64_t Findings::sizeOf(QualType type) const
{
    if (type->isIncompleteType() || type->isFunctionType() || type->isPlaceholderType() ||
        !type->isConstantSizeType()) {
        return 0;
    }
    return context.getTypeSizeInChars(type).getQuantity();
}

void Findings::rely(Reliance::Kind kind, const RecordDecl *record, StringRef detail,
                    SourceLocation where)
{
    if (record != nullptr) {
        facts.reliances.push_back({kind, tagOf(record), detail.str(), placeOf(where)});
    }
}

} // namespace riffle
