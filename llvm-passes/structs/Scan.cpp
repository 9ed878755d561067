// Collects a file's struct definitions, and whatever in its code may rely on their layouts. It
// errs towards pinning: a struct pinned in vain costs entropy, but one moved in error breaks.
#include "structs/Expressions.h"
#include "structs/Facts.h"
#include "structs/Unfold.h"

#include "clang/AST/Attr.h"
#include "clang/AST/RecordLayout.h"
#include "clang/AST/RecursiveASTVisitor.h"
#include "clang/Basic/Builtins.h"
#include "clang/Basic/FileManager.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/Support/Path.h"

using namespace clang;

namespace riffle {
namespace {

// `char name[8]` at the end of a struct is often the start of a longer allocation.
constexpr uint64_t longestOpenEndedBytes = 8;

constexpr std::array<StringRef, 8> inputOutputFunctions = {"read",  "write",  "pread", "pwrite",
                                                           "fread", "fwrite", "recv",  "send"};

bool hasTag(const Decl *declaration, StringRef prefix)
{
    return llvm::any_of(declaration->specific_attrs<BTFDeclTagAttr>(),
                        [&](const auto *tag) { return tag->getBTFDeclTag().starts_with(prefix); });
}

class Scanner : public RecursiveASTVisitor<Scanner> {
public:
    explicit Scanner(ASTContext &context) : context(context)
    {
    }

    Facts takeFacts()
    {
        findFoldedLayouts(context,
                          [&](const RecordDecl *record, StringRef reason, SourceLocation where) {
                              rely(Reliance::Detected, record, reason, where);
                          });
        return std::move(facts);
    }

    bool VisitRecordDecl(const RecordDecl *record)
    {
        if (record->isThisDeclarationADefinition() && !record->isInvalidDecl() &&
            defined.insert(record).second) {
            define(record);
            checkDeclaration(record);
        }
        return true;
    }

    // A struct that an expression defines is in no list of declarations.
    bool VisitRecordTypeLoc(RecordTypeLoc use)
    {
        return !use.isDefinition() || defined.contains(use.getDecl()) ||
               TraverseDecl(use.getDecl());
    }

    bool VisitDeclaratorDecl(const DeclaratorDecl *declaration)
    {
        if (hasTag(declaration, "riffle.opaque")) {
            rely(Reliance::Detected, recordOf(declaration->getType()), "it migrates as bytes",
                 declaration->getLocation());
        }
        return true;
    }

    bool VisitAtomicTypeLoc(AtomicTypeLoc atomic)
    {
        rely(Reliance::Detected, recordOf(atomic.getValueLoc().getType()), "it is atomic",
             atomic.getBeginLoc());
        return true;
    }

    bool VisitStaticAssertDecl(const StaticAssertDecl *assertion)
    {
        checkAssertion(assertion->getAssertExpr(), /*isInEquation=*/false);
        return true;
    }

    bool VisitCastExpr(const CastExpr *cast)
    {
        if (isContainerOf(cast->IgnoreParenCasts()) || isZero(cast)) {
            return true;
        }
        if (cast->getCastKind() == CK_PointerToIntegral) {
            rely(Reliance::ToVoid, recordOf(originalPointee(cast)), "", cast->getExprLoc());
        } else if (cast->getType()->isPointerType() &&
                   llvm::is_contained({CK_BitCast, CK_IntegralToPointer}, cast->getCastKind())) {
            checkCast(cast);
        }
        return true;
    }

    // A parent is visited before its operands.
    bool VisitBinaryOperator(const BinaryOperator *operation)
    {
        if (isContainerOf(operation)) {
            harmlessOffsets.insert(operation->getRHS()->IgnoreParenCasts());
        } else if (operation->getOpcode() == BO_Sub) {
            checkDistance(memberAt(operation->getLHS()), memberAt(operation->getRHS()));
            checkStep(operation->getLHS(), operation->getRHS(), /*isSubtracted=*/true);
            if (valueOf(operation->getRHS()) == 1) {
                checkMask(operation->getLHS());
            }
        } else if (operation->getOpcode() == BO_Add) {
            checkStep(operation->getLHS(), operation->getRHS(), /*isSubtracted=*/false);
            checkStep(operation->getRHS(), operation->getLHS(), /*isSubtracted=*/false);
        }
        return true;
    }

    bool VisitOffsetOfExpr(const OffsetOfExpr *offset)
    {
        for (unsigned i = 0; i < offset->getNumComponents(); i++) {
            if (offset->getComponent(i).getKind() == OffsetOfNode::Field) {
                checkOffset(offset, offset->getComponent(i).getField());
            }
        }
        return true;
    }

    bool VisitUnaryOperator(const UnaryOperator *operation)
    {
        if (const FieldDecl *field = fieldOfNull(operation)) {
            checkOffset(operation, field);
        } else if (operation->getOpcode() == UO_Minus || operation->getOpcode() == UO_Not) {
            checkMask(operation->getSubExpr());
        }
        return true;
    }

    bool VisitArraySubscriptExpr(const ArraySubscriptExpr *element)
    {
        const MemberExpr *member = addressedMember(element->getBase());
        if (member != nullptr && context.hasSameType(member->getType(), element->getType())) {
            relyOnParent(member, "its members are indexed like an array");
        }
        checkStep(element->getBase(), element->getIdx(), /*isSubtracted=*/false);
        return true;
    }

    bool VisitCallExpr(const CallExpr *call)
    {
        const FunctionDecl *callee = call->getDirectCallee();
        if (callee == nullptr || callee->getIdentifier() == nullptr) {
            return true;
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
        return true;
    }

private:
    ASTContext &context;
    Facts facts;
    llvm::DenseSet<const Expr *> harmlessOffsets;
    llvm::DenseSet<const Expr *> harmlessVoids; // their conversions to `void *` show no member
    llvm::DenseSet<const RecordDecl *> defined;

    std::pair<std::string, unsigned> fileAndLine(SourceLocation location) const
    {
        PresumedLoc presumed = context.getSourceManager().getPresumedLoc(location);
        if (presumed.isInvalid()) {
            return {"", 0};
        }
        SmallString<0> path(presumed.getFilename());
        context.getSourceManager().getFileManager().makeAbsolutePath(path);
        llvm::sys::path::remove_dots(path, /*remove_dot_dot=*/true);
        return {std::string(path), presumed.getLine()};
    }

    std::string placeOf(SourceLocation where) const
    {
        auto [file, line] = fileAndLine(where);
        return (llvm::sys::path::filename(file) + ":" + Twine(line)).str();
    }

    std::optional<int64_t> valueOf(const Expr *expression) const
    {
        Expr::EvalResult result;
        if (!expression->EvaluateAsInt(result, context)) {
            return std::nullopt;
        }
        return static_cast<int64_t>(result.Val.getInt().extOrTrunc(64).getZExtValue());
    }

    void rely(Reliance::Kind kind, const RecordDecl *record, StringRef detail, SourceLocation where)
    {
        if (record != nullptr) {
            facts.reliances.push_back({kind, tagOf(record), detail.str(), placeOf(where)});
        }
    }

    void relyOnParent(const MemberExpr *member, StringRef detail)
    {
        rely(Reliance::Detected, cast<FieldDecl>(member->getMemberDecl())->getParent(), detail,
             member->getExprLoc());
    }

    void define(const RecordDecl *record)
    {
        auto [file, line] = fileAndLine(record->getLocation());
        const ASTRecordLayout &layout = context.getASTRecordLayout(record);
        uint64_t size = layout.getSize().getQuantity();
        Definition definition{tagOf(record), file, line, size, record->isUnion(), {}};
        for (const FieldDecl *field : record->fields()) {
            uint64_t count = field->isBitField() ? field->getBitWidthValue(context) : 1;
            if (const ConstantArrayType *array = context.getAsConstantArrayType(field->getType())) {
                count = context.getConstantArrayElementCount(array);
            }
            uint64_t offset = layout.getFieldOffset(field->getFieldIndex()) / CHAR_BIT;
            definition.members.push_back({field->getName().str(), nameOfType(field->getType()),
                                          count, offset, field->isBitField(), staysLast(field),
                                          hasTag(field, "riffle.when ")});
        }
        facts.definitions.push_back(std::move(definition));
    }

    void checkDeclaration(const RecordDecl *record)
    {
        SourceLocation where = record->getLocation();
        auto isPacked = [](const Decl *declaration) {
            return declaration->hasAttr<PackedAttr>() ||
                   declaration->hasAttr<MaxFieldAlignmentAttr>() ||
                   declaration->hasAttr<MSStructAttr>();
        };
        auto isPin = [](const AnnotateAttr *it) { return it->getAnnotation() == "riffle.pinned"; };
        auto isMarker = [&](const FieldDecl *field) {
            return !staysLast(field) && context.getTypeSize(field->getType()) == 0;
        };

        if (llvm::any_of(record->specific_attrs<AnnotateAttr>(), isPin)) {
            rely(Reliance::Declared, record, "it is marked RIFFLE_PINNED", where);
        } else if (isPacked(record) || llvm::any_of(record->fields(), isPacked)) {
            rely(Reliance::Declared, record, "it is packed", where);
        } else if (context.getSourceManager().isInSystemHeader(where)) {
            rely(Reliance::Declared, record, "a system header defines it", where);
        } else if (llvm::any_of(record->fields(), isMarker)) {
            rely(Reliance::Detected, record, "an empty member marks a place in it", where);
        }
    }

    // A mere bound on a size is no format, and the compiler checks it against each layout.
    void checkAssertion(const Stmt *part, bool isInEquation)
    {
        const auto *comparison = dyn_cast<BinaryOperator>(part);
        isInEquation |= comparison != nullptr && comparison->getOpcode() == BO_EQ;
        QualType measured;
        if (const auto *size = dyn_cast<UnaryExprOrTypeTraitExpr>(part)) {
            measured = size->getKind() == UETT_SizeOf ? size->getTypeOfArgument() : QualType();
        } else if (const auto *offset = dyn_cast<OffsetOfExpr>(part)) {
            measured = offset->getTypeSourceInfo()->getType();
        }
        if (isInEquation) {
            rely(Reliance::Declared, recordOf(measured), "its layout is asserted",
                 part->getBeginLoc());
        }
        for (const Stmt *child : part->children()) {
            if (child != nullptr) {
                checkAssertion(child, isInEquation);
            }
        }
    }

    // The member in `&((struct tag *)0)->member`, the old way to write offsetof.
    const FieldDecl *fieldOfNull(const Expr *expression) const
    {
        const MemberExpr *member = addressedMember(expression);
        if (member == nullptr || !member->isArrow() ||
            !isa<IntegerLiteral>(member->getBase()->IgnoreParenCasts())) {
            return nullptr;
        }
        return cast<FieldDecl>(member->getMemberDecl());
    }

    // `(char *)member - offsetof(...)` finds the struct around a member, whatever its layout.
    bool isContainerOf(const Expr *expression) const
    {
        const auto *difference = dyn_cast<BinaryOperator>(expression);
        if (difference == nullptr || difference->getOpcode() != BO_Sub ||
            !difference->getLHS()->IgnoreParenCasts()->getType()->isPointerType()) {
            return false;
        }
        const Expr *offset = difference->getRHS()->IgnoreParenCasts();
        return isa<OffsetOfExpr>(offset) || fieldOfNull(offset) != nullptr;
    }

    void checkOffset(const Expr *offset, const FieldDecl *field)
    {
        if (!harmlessOffsets.contains(offset) && !staysLast(field)) {
            rely(Reliance::Detected, field->getParent(), "code computes with a member's offset",
                 offset->getExprLoc());
        }
    }

    // `size - 1`, `-size` and `~size` make masks, which need the size to stay a power of two. But
    // `sizeof(struct tag) - 1` is also the room for all of a struct but its open end.
    void checkMask(const Expr *size)
    {
        const RecordDecl *record = structSizedBy(size);
        if (record != nullptr && llvm::none_of(record->fields(), staysLast) &&
            context.getASTRecordLayout(record).getSize().isPowerOfTwo()) {
            rely(Reliance::Detected, record, "its size makes a mask", size->getExprLoc());
        }
    }

    // `(char *)record + 8` reaches a member without naming it, and `- 8` one of a struct around it.
    void checkStep(const Expr *pointer, const Expr *distance, bool isSubtracted)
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
        int64_t bytes = valueOf(distance).value_or(0);
        if (bytes == 0) {
            return;
        }
        if ((bytes < 0) != isSubtracted) {
            rely(Reliance::Backwards, record, "", distance->getExprLoc());
        } else {
            rely(Reliance::Detected, record, "code steps through it by a fixed number of bytes",
                 distance->getExprLoc());
        }
    }

    void checkCast(const CastExpr *cast)
    {
        QualType from = originalPointee(cast);
        QualType to = cast->getType()->getPointeeType();
        SourceLocation where = cast->getExprLoc();

        // An integer says no more of what it points at than a void pointer does.
        if (from.isNull()) {
            from = context.VoidTy;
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

    bool isHarmless(const CastExpr *cast, QualType from, QualType to) const
    {
        return (recordOf(from) != nullptr && pointsPastObject(cast) && !to->isVoidType()) ||
               (from->isVoidType() && managesMemory(cast)) ||
               (to->isVoidType() && harmlessVoids.contains(cast->IgnoreParenCasts()));
    }

    void checkConversion(QualType from, QualType to, SourceLocation where)
    {
        const RecordDecl *source = recordOf(from);
        const RecordDecl *target = recordOf(to);

        if (nameOfType(from) == nameOfType(to)) {
            return;
        }
        if (to->isVoidType()) {
            rely(Reliance::ToVoid, source, "", where);
        } else if (to->isCharType()) {
            rely(Reliance::ToBytes, source, "", where);
        } else if (from->isVoidType()) {
            rely(Reliance::FromVoid, target, "", where);
        } else if (from->getBaseElementTypeUnsafe()->isCharType()) {
            rely(Reliance::Detected, target, "it is cast from bytes", where);
        } else if (source != nullptr) {
            rely(Reliance::Cast, source, nameOfType(to), where);
        } else {
            rely(Reliance::Cast, target, nameOfType(from), where);
        }
    }

    void excuseVoid(const Expr *argument)
    {
        harmlessVoids.insert(argument->IgnoreParenCasts());
    }

    void checkInputOutput(const CallExpr *call)
    {
        for (const Expr *argument : call->arguments()) {
            if (argument->getType()->isVoidPointerType()) {
                rely(Reliance::Declared, recordOf(originalPointee(argument)),
                     "it is read or written as bytes", call->getExprLoc());
            }
        }
    }

    // Bytes that come from a void pointer, or go to one, are taken to be of the same struct.
    void checkCopy(const Expr *side, const Expr *otherSide)
    {
        QualType type = originalPointee(side);
        QualType other = originalPointee(otherSide);
        if (recordOf(type) == nullptr || other.isNull() || other->isVoidType()) {
            return;
        }
        if (nameOfType(type) == nameOfType(other) || pointsPastObject(side)) {
            excuseVoid(side);
        } else {
            rely(Reliance::Detected, recordOf(type),
                 "it is copied or compared as " + nameOfType(other), side->getExprLoc());
        }
    }

    // A size that is a plain number can't follow a layout. One that is a scalar's `sizeof` means
    // just the first member, which a void pointer pins anyway.
    void checkFixedSpan(const Expr *pointer, const Expr *size)
    {
        int64_t bytes = valueOf(size).value_or(0);
        QualType type = originalPointee(pointer);
        if (bytes <= 1 || type.isNull() || measuresStruct(size) || pointsPastObject(pointer)) {
            return;
        }
        if (!type->isVoidType()) {
            rely(Reliance::Detected, recordOf(type),
                 "a fixed number of its bytes is filled or copied", size->getExprLoc());
        } else if (!isa<UnaryExprOrTypeTraitExpr>(size->IgnoreParenCasts())) {
            facts.reliances.push_back({Reliance::Untyped, "", "", placeOf(size->getExprLoc()),
                                       static_cast<uint64_t>(bytes)});
        }
    }

    // A size that varies is taken to fit an array or a struct, but not a scalar.
    void checkSpan(const Expr *pointer, const Expr *size)
    {
        const MemberExpr *member = memberAt(pointer);
        if (member != nullptr && !staysLast(cast<FieldDecl>(member->getMemberDecl()))) {
            std::optional<llvm::APSInt> bytes = size->getIntegerConstantExpr(context);
            if (bytes ? *bytes > context.getTypeSizeInChars(member->getType()).getQuantity()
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

    void checkDistance(const MemberExpr *end, const MemberExpr *start)
    {
        if (end != nullptr && start != nullptr && end->getMemberDecl() != start->getMemberDecl()) {
            relyOnParent(end, "code measures from one member to another");
            relyOnParent(start, "code measures from one member to another");
        }
    }
};

} // namespace

std::string tagOf(const RecordDecl *record)
{
    if (record->getIdentifier() != nullptr) {
        return record->getName().str();
    }
    if (const TypedefNameDecl *name = record->getTypedefNameForAnonDecl()) {
        return name->getName().str();
    }
    auto names = llvm::map_range(record->fields(), [](const auto *it) { return it->getName(); });
    return "{" + llvm::join(names, ",") + "}";
}

bool staysLast(const FieldDecl *field)
{
    auto fields = field->getParent()->fields();
    if (!field->getParent()->isUnion() &&
        field->getFieldIndex() + 1 != std::distance(fields.begin(), fields.end())) {
        return false;
    }
    if (const RecordDecl *inner = field->getType()->getAsRecordDecl()) {
        return llvm::any_of(inner->fields(), staysLast);
    }
    const ConstantArrayType *array =
        field->getASTContext().getAsConstantArrayType(field->getType());
    if (array == nullptr) {
        return field->getType()->isIncompleteArrayType();
    }
    return array->getZExtSize() <=
           (array->getElementType()->isCharType() ? longestOpenEndedBytes : 1);
}

Facts scanFacts(ASTContext &context)
{
    Scanner scanner(context);
    scanner.TraverseAST(context);
    return scanner.takeFacts();
}

} // namespace riffle
