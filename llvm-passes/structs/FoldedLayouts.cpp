// The other half of Unfold.cpp: where C wants a constant, an offset can't be late-bound. The placer
// lays out the initial data of variables, but can't follow a pointer into one.
#include "structs/Facts.h"
#include "structs/Unfold.h"

#include "clang/AST/RecursiveASTVisitor.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace riffle {
namespace {

class FoldFinder : public RecursiveASTVisitor<FoldFinder> {
public:
    FoldFinder(ASTContext &context, FoldedLayoutVisitor pin) : context(context), pin(pin)
    {
    }

    // In a function, only the statements and the initializers of locals are rewritten.
    bool TraverseDecl(Decl *declaration)
    {
        const auto *variable = dyn_cast_or_null<VarDecl>(declaration);
        bool isStatic = variable != nullptr && !variable->hasLocalStorage();
        Place inner = variable == nullptr ? Place::Constant : place;
        if (isa_and_nonnull<FunctionDecl>(declaration)) {
            inner = Place::Code;
        }
        llvm::SaveAndRestore saved(place, isStatic ? Place::Data : inner);
        if (isStatic && variable->hasInit()) {
            checkInitialData(variable->getInit(), /*isInUnion=*/false);
        }
        return RecursiveASTVisitor::TraverseDecl(declaration);
    }

    bool TraverseTypeLoc(TypeLoc type)
    {
        llvm::SaveAndRestore saved(place, Place::Constant);
        return RecursiveASTVisitor::TraverseTypeLoc(type);
    }

    // The operands of typeof and sizeof are not evaluated.
    static bool TraverseTypeOfExprTypeLoc(TypeOfExprTypeLoc /*type*/)
    {
        return true;
    }

    bool TraverseUnaryExprOrTypeTraitExpr(UnaryExprOrTypeTraitExpr *size)
    {
        return !size->isArgumentType() ||
               TraverseTypeLoc(size->getArgumentTypeInfo()->getTypeLoc());
    }

    bool TraverseConstantExpr(ConstantExpr *constant)
    {
        return traverseConstant(constant->getSubExpr());
    }

    bool VisitChooseExpr(ChooseExpr *choice)
    {
        return traverseConstant(choice->getCond());
    }

    bool VisitGCCAsmStmt(GCCAsmStmt *statement)
    {
        for (unsigned i = 0; i < statement->getNumInputs(); i++) {
            if (statement->getInputConstraint(i).find_first_of("rmgabcdSDqQx0123456789") ==
                StringRef::npos) {
                traverseConstant(statement->getInputExpr(i));
            }
        }
        return true;
    }

    bool VisitCompoundLiteralExpr(CompoundLiteralExpr *literal)
    {
        if (literal->isFileScope() && !copiedLiterals.contains(literal) &&
            !isAllZeros(literal->getInitializer(), context)) {
            pin(recordIn(literal->getType()), "a static compound literal holds one",
                literal->getExprLoc());
        }
        return true;
    }

    bool VisitExpr(Expr *expression)
    {
        if (place == Place::Code) {
            return true;
        }
        if (place == Place::Constant && isStructValue(expression)) {
            pin(recordIn(expression->getType()), "a constant or a type is worked out from one",
                expression->getExprLoc());
        }
        const auto *name = dyn_cast<DeclRefExpr>(expression);
        auto *local =
            name != nullptr ? dyn_cast<VarDecl>(const_cast<ValueDecl *>(name->getDecl())) : nullptr;
        if (local != nullptr && local->hasLocalStorage() && local->getType().isConstant(context) &&
            foldedLocals.insert(local).second) {
            traverseConstant(local->getInit());
        }
        SmallVector<const FieldDecl *> members = membersInAddress(expression);
        if (const auto *offset = dyn_cast<OffsetOfExpr>(expression)) {
            for (unsigned i = 0; i < offset->getNumComponents(); i++) {
                if (offset->getComponent(i).getKind() == OffsetOfNode::Field) {
                    members.push_back(offset->getComponent(i).getField());
                }
            }
        }
        for (const FieldDecl *member : members) {
            if (!staysLast(member)) {
                pin(member->getParent(), "a constant holds a member's address or offset",
                    expression->getExprLoc());
            }
        }
        return true;
    }

private:
    ASTContext &context;
    FoldedLayoutVisitor pin;

    enum class Place : uint8_t {
        Code,     // which is rewritten
        Data,     // which the placer rearranges
        Constant, // or a type
    };
    Place place = Place::Constant;
    llvm::DenseSet<const VarDecl *> foldedLocals;
    llvm::DenseSet<const Expr *> copiedLiterals; // each is only the value of some variable

    static const RecordDecl *recordIn(QualType type)
    {
        return type->getBaseElementTypeUnsafe()->getAsRecordDecl();
    }

    static bool isStructValue(const Expr *expression)
    {
        const auto *load = dyn_cast<ImplicitCastExpr>(expression);
        return isa<InitListExpr>(expression) ||
               (load != nullptr && load->getCastKind() == CK_LValueToRValue);
    }

    bool traverseConstant(Expr *constant)
    {
        llvm::SaveAndRestore saved(place, Place::Constant);
        return TraverseStmt(constant);
    }

    // The placer goes by the variable's type, which doesn't say what a union holds.
    void checkInitialData(const Expr *value, bool isInUnion)
    {
        if (isAllZeros(value, context) || recordIn(value->getType()) == nullptr) {
            return;
        }
        value = value->IgnoreParenImpCasts();
        if (const auto *literal = dyn_cast<CompoundLiteralExpr>(value)) {
            copiedLiterals.insert(literal);
            value = literal->getInitializer();
        }
        const auto *list = dyn_cast<InitListExpr>(value);
        if (isInUnion || (list == nullptr && holdsUnion(recordIn(value->getType())))) {
            pin(recordIn(value->getType()), "it has initial data in a union", value->getExprLoc());
        } else if (list != nullptr) {
            for (const Expr *part : list->inits()) {
                checkInitialData(part, list->getType()->isUnionType());
            }
        }
    }

    static bool holdsUnion(const RecordDecl *record)
    {
        return record != nullptr &&
               (record->isUnion() || llvm::any_of(record->fields(), [](const FieldDecl *it) {
                    return holdsUnion(recordIn(it->getType()));
                }));
    }
};

} // namespace

void findFoldedLayouts(ASTContext &context, FoldedLayoutVisitor pin)
{
    FoldFinder(context, pin).TraverseAST(context);
}

} // namespace riffle
