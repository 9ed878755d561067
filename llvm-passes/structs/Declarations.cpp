#include "structs/Declarations.h"
#include "structs/Expressions.h"

#include "clang/AST/Attr.h"
#include "clang/AST/DeclCXX.h"
#include "clang/AST/RecordLayout.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace riffle {
namespace {

// `char name[8]` at the end of a struct is often the start of a longer allocation.
constexpr uint64_t longestOpenEndedBytes = 8;

constexpr uint64_t largestLateStruct = 1U << 28;

// For padding, in bytes.
constexpr int64_t leastRoom = 64;

std::string targetOf(QualType type)
{
    type = plainType(type);
    if (!type->isPointerType()) {
        return "";
    }
    const RecordDecl *record = pointedRecord(type);
    return record != nullptr ? tagOf(record) : targetOf(type->getPointeeType());
}

void define(Findings &findings, const RecordDecl *record)
{
    auto [file, line] = findings.fileAndLine(record->getLocation());
    const ASTRecordLayout &layout = findings.context.getASTRecordLayout(record);
    uint64_t size = layout.getSize().getQuantity();
    uint64_t alignment = layout.getAlignment().getQuantity();
    Definition definition{tagOf(record),
                          file,
                          line,
                          size,
                          alignment,
                          record->isUnion(),
                          record->getIdentifier() != nullptr,
                          {}};
    for (const FieldDecl *field : record->fields()) {
        uint64_t count = field->isBitField() ? field->getBitWidthValue(findings.context) : 1;
        if (const ConstantArrayType *array =
                findings.context.getAsConstantArrayType(field->getType())) {
            count = findings.context.getConstantArrayElementCount(array);
        }
        uint64_t offset = layout.getFieldOffset(field->getFieldIndex()) / CHAR_BIT;
        definition.members.push_back({field->getName().str(), nameOfType(field->getType()), count,
                                      offset, field->isBitField(), staysLast(field),
                                      hasTag(field, "riffle.when "), targetOf(field->getType())});
    }
    findings.facts.definitions.push_back(std::move(definition));
}

bool hasOpenEnd(const RecordDecl *record)
{
    return record != nullptr && llvm::any_of(record->fields(), [](const FieldDecl *field) {
               const auto *array = field->getASTContext().getAsConstantArrayType(field->getType());
               return staysLast(field) && (array == nullptr || array->getZExtSize() <= 1) &&
                      (field->getType()->isArrayType() ||
                       hasOpenEnd(field->getType()->getAsRecordDecl()));
           });
}

bool runsIntoNext(const FieldDecl *field)
{
    return !staysLast(field) && hasOpenEnd(field->getType()->getAsRecordDecl());
}

void checkDeclaration(Findings &findings, const RecordDecl *record)
{
    SourceLocation where = record->getLocation();
    auto isPacked = [](const Decl *declaration) {
        return declaration->hasAttr<PackedAttr>() || declaration->hasAttr<MaxFieldAlignmentAttr>();
    };
    auto isPin = [](const AnnotateAttr *it) { return it->getAnnotation() == "riffle.pinned"; };
    auto isMarker = [&](const FieldDecl *field) {
        return !staysLast(field) && findings.context.getTypeSize(field->getType()) == 0;
    };

    if (llvm::any_of(record->specific_attrs<AnnotateAttr>(), isPin)) {
        findings.rely(Reliance::Declared, record, "it is marked RIFFLE_PINNED", where);
    } else if (isPacked(record) || record->isMsStruct(findings.context) ||
               llvm::any_of(record->fields(), isPacked)) {
        findings.rely(Reliance::Declared, record, "it is packed", where);
    } else if (findings.context.getSourceManager().isInSystemHeader(where)) {
        findings.rely(Reliance::Declared, record, "a system header defines it", where);
    } else if (llvm::any_of(record->fields(), isMarker)) {
        findings.rely(Reliance::Detected, record, "an empty member marks a place in it", where);
    } else if (llvm::any_of(record->fields(), runsIntoNext)) {
        findings.rely(Reliance::Detected, record,
                      "a member ends in an open array, and the next may be its room", where);
    } else if (findings.sizeOf(findings.context.getRecordType(record)) > largestLateStruct) {
        findings.rely(Reliance::Detected, record, "it is too large for the placer", where);
    }
}

// `sizeof(struct tag) <= 32` may leave no room for padding. The compiler checks a looser bound
// against the randomized size.
void checkBound(Findings &findings, const BinaryOperator *comparison)
{
    const Expr *size = comparison->getLHS();
    const Expr *bound = comparison->getRHS();
    if (comparison->getOpcode() == BO_GT || comparison->getOpcode() == BO_GE) {
        std::swap(size, bound);
    }
    int64_t bytes = findings.valueOf(size).value_or(0);
    int64_t limit = findings.valueOf(bound).value_or(0);
    if (!measuresStruct(bound) && bytes <= limit && limit - bytes < leastRoom) {
        for (const RecordDecl *record : structsSizedIn(size)) {
            findings.rely(Reliance::Detected, record, "an assertion leaves its size no room",
                          comparison->getExprLoc());
        }
    }
}

void checkAssertion(Findings &findings, const Stmt *part, bool isInEquation)
{
    const auto *comparison = dyn_cast<BinaryOperator>(part);
    isInEquation |= comparison != nullptr && comparison->getOpcode() == BO_EQ;
    if (comparison != nullptr && comparison->isRelationalOp()) {
        checkBound(findings, comparison);
    }
    QualType measured;
    if (const auto *size = dyn_cast<UnaryExprOrTypeTraitExpr>(part)) {
        measured = size->getKind() == UETT_SizeOf ? size->getTypeOfArgument() : QualType();
    } else if (const auto *offset = dyn_cast<OffsetOfExpr>(part)) {
        measured = offset->getTypeSourceInfo()->getType();
    }
    if (isInEquation) {
        findings.rely(Reliance::Declared, recordOf(measured), "its layout is asserted",
                      part->getBeginLoc());
    }
    for (const Stmt *child : part->children()) {
        if (child != nullptr) {
            checkAssertion(findings, child, isInEquation);
        }
    }
}

} // namespace

void scanDefinition(Findings &findings, const RecordDecl *record)
{
    define(findings, record);
    checkDeclaration(findings, record);
}

void scanAssertion(Findings &findings, const StaticAssertDecl *assertion)
{
    checkAssertion(findings, assertion->getAssertExpr(), /*isInEquation=*/false);
}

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

} // namespace riffle
