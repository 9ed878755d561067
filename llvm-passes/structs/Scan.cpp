// Collects a file's struct definitions, and whatever in its code may rely on their layouts. It
// errs towards pinning: a struct pinned in vain costs entropy, but one moved in error breaks.
#include "structs/Facts.h"

#include "clang/AST/Attr.h"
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

const RecordDecl *recordOf(QualType type)
{
    return type.isNull() ? nullptr : type->getBaseElementTypeUnsafe()->getAsRecordDecl();
}

// What an expression points at, seen through all its casts. Null if it is no pointer.
QualType originalPointee(const Expr *expression)
{
    QualType type = expression->IgnoreParenCasts()->getType();
    return type->isArrayType() ? type : type->getPointeeType();
}

std::string nameOfType(QualType type)
{
    if (const RecordDecl *record = recordOf(type)) {
        return tagOf(record);
    }
    QualType element = type->getBaseElementTypeUnsafe()->getCanonicalTypeUnqualified();
    if (const auto *enumeration = element->getAs<EnumType>()) {
        element = enumeration->getDecl()->getIntegerType();
    }
    return "'" +
           (element.isNull() || element->isPointerType() ? "pointer" : element.getAsString()) + "'";
}

bool hasTag(const Decl *declaration, StringRef prefix)
{
    return llvm::any_of(declaration->specific_attrs<BTFDeclTagAttr>(),
                        [&](const auto *tag) { return tag->getBTFDeclTag().starts_with(prefix); });
}

// The member in `&pointer->member`.
const MemberExpr *addressedMember(const Expr *expression)
{
    const auto *address = dyn_cast<UnaryOperator>(expression->IgnoreParenCasts());
    if (address == nullptr || address->getOpcode() != UO_AddrOf) {
        return nullptr;
    }
    return dyn_cast<MemberExpr>(address->getSubExpr()->IgnoreParens());
}

// `header + 1` or `&header[1]`: the memory after an object, rather than the object.
bool pointsPastObject(const Expr *expression)
{
    expression = expression->IgnoreParenCasts();
    if (const auto *address = dyn_cast<UnaryOperator>(expression)) {
        const auto *element = dyn_cast<ArraySubscriptExpr>(address->getSubExpr()->IgnoreParens());
        const auto *index =
            element == nullptr ? nullptr : dyn_cast<IntegerLiteral>(element->getIdx());
        return address->getOpcode() == UO_AddrOf && index != nullptr && index->getValue().isOne();
    }
    const auto *sum = dyn_cast<BinaryOperator>(expression);
    return sum != nullptr && sum->getOpcode() == BO_Add &&
           isa<IntegerLiteral>(sum->getRHS()->IgnoreParenCasts());
}

class Scanner : public RecursiveASTVisitor<Scanner> {
public:
    explicit Scanner(ASTContext &context) : context(context)
    {
    }

    Facts takeFacts()
    {
        return std::move(facts);
    }

    bool VisitRecordDecl(const RecordDecl *record)
    {
        if (record->isThisDeclarationADefinition() && !record->isInvalidDecl()) {
            define(record);
            checkDeclaration(record);
        }
        return true;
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
        if (cast->getType()->isPointerType() &&
            (cast->getCastKind() == CK_BitCast || cast->getCastKind() == CK_IntegralToPointer) &&
            !isContainerOf(cast->IgnoreParenCasts())) {
            checkCast(cast);
        }
        return true;
    }

    // A parent is visited before its operands.
    bool VisitBinaryOperator(const BinaryOperator *operation)
    {
        if (isContainerOf(operation)) {
            harmlessOffsets.insert(operation->getRHS()->IgnoreParenCasts());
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
        }
        return true;
    }

    bool VisitArraySubscriptExpr(const ArraySubscriptExpr *element)
    {
        const MemberExpr *member = addressedMember(element->getBase());
        if (member != nullptr && context.hasSameType(member->getType(), element->getType())) {
            relyOnParent(member, "its members are indexed like an array");
        }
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
        if (call->getNumArgs() == 3 && llvm::is_contained({Builtin::BImemset, Builtin::BImemcpy,
                                                           Builtin::BImemmove, Builtin::BImemcmp},
                                                          kind)) {
            checkSpan(call->getArg(0), call->getArg(2));
            checkSpan(call->getArg(1), call->getArg(2));
        }
        return true;
    }

private:
    ASTContext &context;
    Facts facts;
    llvm::DenseSet<const Expr *> harmlessOffsets;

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

    void rely(Reliance::Kind kind, const RecordDecl *record, StringRef detail, SourceLocation where)
    {
        if (record != nullptr) {
            auto [file, line] = fileAndLine(where);
            std::string place = (llvm::sys::path::filename(file) + ":" + Twine(line)).str();
            facts.reliances.push_back({kind, tagOf(record), detail.str(), place});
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
        Definition definition{tagOf(record), file, line, record->isUnion(), {}};
        for (const FieldDecl *field : record->fields()) {
            uint64_t count = field->isBitField() ? field->getBitWidthValue(context) : 1;
            if (const ConstantArrayType *array = context.getAsConstantArrayType(field->getType())) {
                count = context.getConstantArrayElementCount(array);
            }
            definition.members.push_back({field->getName().str(), nameOfType(field->getType()),
                                          count, field->isBitField(), staysLast(field),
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

    void checkCast(const CastExpr *cast)
    {
        QualType from = originalPointee(cast);
        QualType to = cast->getType()->getPointeeType();
        const RecordDecl *source = recordOf(from);
        const RecordDecl *target = recordOf(to);
        SourceLocation where = cast->getExprLoc();

        if (from.isNull() || nameOfType(from) == nameOfType(to) || to->isVoidType() ||
            to->isCharType() || (source != nullptr && pointsPastObject(cast))) {
            return;
        }
        if (from->isVoidType()) {
            if (!isAllocation(cast->IgnoreParenCasts())) {
                rely(Reliance::FromVoid, target, "", where);
            }
        } else if (from->getBaseElementTypeUnsafe()->isCharType()) {
            rely(Reliance::Detected, target, "it is cast from bytes", where);
        } else if (source != nullptr) {
            rely(Reliance::Cast, source, nameOfType(to), where);
        } else {
            rely(Reliance::Cast, target, nameOfType(from), where);
        }
    }

    static bool isAllocation(const Expr *expression)
    {
        const auto *call = dyn_cast<CallExpr>(expression);
        const FunctionDecl *callee = call == nullptr ? nullptr : call->getDirectCallee();
        return callee != nullptr &&
               StringRef(callee->getNameAsString()).contains_insensitive("alloc");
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

    void checkSpan(const Expr *pointer, const Expr *size)
    {
        const MemberExpr *member = addressedMember(pointer);
        std::optional<llvm::APSInt> bytes = size->getIntegerConstantExpr(context);
        if (member != nullptr && bytes && !staysLast(cast<FieldDecl>(member->getMemberDecl())) &&
            *bytes > context.getTypeSizeInChars(member->getType()).getQuantity()) {
            relyOnParent(member, "one copy or fill spans several members");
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
