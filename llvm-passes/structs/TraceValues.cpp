// Follows values through declarations, casts and accesses to memory.
#include "structs/Expressions.h"
#include "structs/Tracer.h"

#include "clang/AST/Attr.h"

using namespace clang;

namespace riffle {
namespace {

// As opposed to a marker, such as `(void *)-1`.
bool isAddress(int64_t number)
{
    constexpr int64_t largestMarker = 4095;
    return number > largestMarker || number < -largestMarker;
}

} // namespace

Held Tracer::fresh(QualType type)
{
    QualType plain = plainType(type);
    bool holds = plain->isIntegerType() || (plain->isPointerType() && !pointedRecord(plain));
    return {holds ? holders.temporary() : noHolder, type};
}

void Tracer::use(Use::Kind kind, HolderId holder, SourceLocation where, uint64_t amount,
                 HolderId other)
{
    if (holder != noHolder) {
        holders.addUse({kind, holder, findings.placeOf(where), "", amount, other});
    }
}

void Tracer::traceFunction(const FunctionDecl *function)
{
    Held self = holders.of(function);
    if (function->hasExternalFormalLinkage()) {
        findings.facts.flows.symbols.push_back(function->getName().str());
    }
    if (const auto *alias = function->getAttr<AliasAttr>()) {
        IdentifierInfo &name = findings.context.Idents.get(alias->getAliasee());
        for (const NamedDecl *target : findings.context.getTranslationUnitDecl()->lookup(&name)) {
            if (const auto *aliased = dyn_cast<FunctionDecl>(target)) {
                holders.assign(holders.of(aliased), self, function->getLocation());
            }
        }
        return;
    }
    // An allocator sorts sizes into classes, and keeps its own records in the memory that is freed.
    bool isManager = namesMemoryManager(function->getName());
    for (const auto &[number, parameter] : llvm::enumerate(function->parameters())) {
        QualType type = parameter->getType();
        bool isManaged = type->isIntegerType()
                             ? isManager || function->getReturnType()->isVoidPointerType()
                             : isManager && type->isVoidPointerType();
        holders.assign(holders.parameter(self, number, type), holders.of(parameter),
                       parameter->getLocation(), isManaged ? Flow::Managed : Flow::Copy);
    }
    currentFunction = function;
    traceStatement(function->getBody());
    currentFunction = nullptr;
}

void Tracer::traceVariable(const VarDecl *variable)
{
    if (variable->hasExternalFormalLinkage() &&
        variable->isThisDeclarationADefinition() != VarDecl::DeclarationOnly) {
        findings.facts.flows.symbols.push_back(variable->getName().str());
    }
    if (variable->hasInit()) {
        initialize(holders.of(variable), variable->getInit());
    }
    if (const auto *cleanup = variable->getAttr<CleanupAttr>()) {
        const FunctionDecl *function = cleanup->getFunctionDecl();
        QualType pointer = findings.context.getPointerType(variable->getType());
        Held address = holders.addressOf(holders.of(variable), pointer);
        passArguments({"", {{address, nullptr}}, {}, variable->getLocation()},
                      holders.of(function));
    }
}

// A union may serve as a cast, if a function declares it or it pairs a pointer with a raw address.
// Any other is taken to be read as it was written, except that its untyped pointers are all one.
void Tracer::traceUnion(const RecordDecl *record)
{
    auto isRaw = [&](const FieldDecl *field) {
        QualType type = field->getType();
        return type->isPointerType()
                   ? type->isVoidPointerType() || type->getPointeeType()->isCharType()
                   : holders.canHideAddress(type);
    };
    bool isCast = record->getParentFunctionOrMethod() != nullptr ||
                  (std::distance(record->field_begin(), record->field_end()) == 2 &&
                   llvm::any_of(record->fields(), isRaw));
    Held all{holders.named("union " + tagOf(record)), findings.context.VoidPtrTy};
    for (const FieldDecl *field : record->fields()) {
        QualType type = field->getType();
        bool isUntyped = holders.canHideAddress(type);
        bool overlaps = isCast ? isUntyped || pointedRecord(type) != nullptr
                               : isUntyped && type->isPointerType();
        if (overlaps && !hasTag(field, "riffle.when ")) {
            holders.assign(holders.of(field), all, field->getLocation());
            holders.assign(all, holders.of(field), field->getLocation());
        }
    }
}

void Tracer::traceStatement(const Stmt *statement)
{
    if (statement == nullptr) {
        return;
    }
    if (const auto *expression = dyn_cast<Expr>(statement)) {
        trace(expression);
    } else if (const auto *declarations = dyn_cast<DeclStmt>(statement)) {
        for (const Decl *declaration : declarations->decls()) {
            if (const auto *variable = dyn_cast<VarDecl>(declaration)) {
                traceVariable(variable);
            }
        }
    } else if (const auto *assembly = dyn_cast<GCCAsmStmt>(statement)) {
        traceAssembly(assembly);
    } else {
        llvm::for_each(statement->children(), [&](const Stmt *it) { traceStatement(it); });
    }

    const auto *exit = dyn_cast<ReturnStmt>(statement);
    if (exit != nullptr && exit->getRetValue() != nullptr && currentFunction != nullptr) {
        Held result = holders.result(holders.of(currentFunction), currentFunction->getReturnType());
        holders.assign(trace(exit->getRetValue()), result, exit->getReturnLoc());
    } else if (const auto *choice = dyn_cast<SwitchStmt>(statement)) {
        for (const SwitchCase *it = choice->getSwitchCaseList(); it; it = it->getNextSwitchCase()) {
            if (const auto *label = dyn_cast<CaseStmt>(it)) {
                traceSizeUse(choice->getCond(), BO_EQ, label->getLHS(), /*isLeft=*/true);
            }
        }
    }
}

void Tracer::initialize(Held object, const Expr *value)
{
    const auto *list = dyn_cast<InitListExpr>(value->IgnoreParens());
    if (list == nullptr) {
        holders.assign(trace(value), object, value->getExprLoc());
        return;
    }
    const RecordDecl *record = list->getType()->getAsRecordDecl();
    std::vector<const FieldDecl *> fields;
    if (record != nullptr) {
        llvm::copy_if(record->fields(), std::back_inserter(fields), [&](const FieldDecl *it) {
            return record->isUnion() ? it == list->getInitializedFieldInUnion()
                                     : !it->isUnnamedBitField();
        });
    }
    for (const auto &[number, element] : llvm::enumerate(list->inits())) {
        if (element != nullptr) {
            initialize(number < fields.size() ? holders.of(fields[number]) : object, element);
        }
    }
}

Held Tracer::trace(const Expr *expression)
{
    expression = expression->IgnoreParens();
    auto [known, isNew] = traced.try_emplace(expression, Held{noHolder, expression->getType()});
    if (!isNew) {
        return known->second;
    }
    Held value{traceAnew(expression).holder, expression->getType()};
    traced[expression] = value;
    return value;
}

Held Tracer::traceAnew(const Expr *expression)
{
    if (const auto *cast = dyn_cast<CastExpr>(expression)) {
        return traceCast(cast);
    }
    if (const auto *reference = dyn_cast<DeclRefExpr>(expression)) {
        return traceReference(reference);
    }
    if (const auto *member = dyn_cast<MemberExpr>(expression)) {
        trace(member->getBase());
        return holders.of(member->getMemberDecl());
    }
    if (const auto *operation = dyn_cast<BinaryOperator>(expression)) {
        return traceBinary(operation);
    }
    if (const auto *operation = dyn_cast<UnaryOperator>(expression)) {
        return traceUnary(operation);
    }
    if (const auto *call = dyn_cast<CallExpr>(expression)) {
        return traceCall(call);
    }
    if (const auto *element = dyn_cast<ArraySubscriptExpr>(expression)) {
        return traceAccess(element, element->getBase(), element->getIdx());
    }
    if (isa<UnaryExprOrTypeTraitExpr, OffsetOfExpr>(expression)) {
        return traceSize(expression);
    }
    if (const auto *literal = dyn_cast<CompoundLiteralExpr>(expression)) {
        Held object = fresh(literal->getType());
        initialize(object, literal->getInitializer());
        return object;
    }
    if (const auto *argument = dyn_cast<VAArgExpr>(expression)) {
        return traceVariadic(argument);
    }
    if (const auto *atomic = dyn_cast<AtomicExpr>(expression)) {
        return traceAtomic(atomic);
    }
    if (const auto *opaque = dyn_cast<OpaqueValueExpr>(expression)) {
        return opaque->getSourceExpr() == nullptr ? Held{} : trace(opaque->getSourceExpr());
    }
    if (const auto *constant = dyn_cast<FullExpr>(expression)) {
        return trace(constant->getSubExpr());
    }
    llvm::for_each(expression->children(), [&](const Stmt *it) { traceStatement(it); });
    if (const auto *choice = dyn_cast<AbstractConditionalOperator>(expression)) {
        return traceChoice(choice, {choice->getTrueExpr(), choice->getFalseExpr()});
    }
    if (const auto *block = dyn_cast<StmtExpr>(expression)) {
        const auto *last = dyn_cast_or_null<ValueStmt>(block->getSubStmt()->getStmtExprResult());
        if (last != nullptr && last->getExprStmt() != nullptr) {
            return trace(last->getExprStmt());
        }
    }
    return {};
}

Held Tracer::traceReference(const DeclRefExpr *reference)
{
    const ValueDecl *declaration = reference->getDecl();
    if (const auto *constant = dyn_cast<EnumConstantDecl>(declaration)) {
        return constant->getInitExpr() == nullptr ? Held{} : trace(constant->getInitExpr());
    }
    const auto *variable = dyn_cast<VarDecl>(declaration);
    if (const auto *function = dyn_cast<FunctionDecl>(declaration)) {
        traceFunctionAddress(function, reference->getLocation());
    } else if (variable != nullptr && variable->hasDefinition() == VarDecl::DeclarationOnly &&
               holders.of(variable).holder == noHolder) {
        giveOutside(holders.of(variable), variable->getName(), reference->getLocation());
    }
    return holders.of(declaration);
}

Held Tracer::traceCast(const CastExpr *cast)
{
    const Expr *operand = cast->getSubExpr();
    if (cast->getCastKind() == CK_ArrayToPointerDecay) {
        return traceAddress(operand, cast->getType());
    }
    Held from = trace(operand);
    switch (cast->getCastKind()) {
    case CK_LValueToRValue:
    case CK_NoOp:
    case CK_FunctionToPointerDecay:
    case CK_AtomicToNonAtomic:
    case CK_NonAtomicToAtomic:
        return from;
    case CK_IntegralCast:
        return traceIntegerCast(from, cast->getType());
    case CK_BitCast:
    case CK_IntegralToPointer:
    case CK_PointerToIntegral:
        break;
    default:
        return {};
    }
    // Casts between two structs are Idioms.cpp's.
    bool isFromStruct = pointedRecord(from.type) != nullptr;
    if (containerOf.contains(cast) || headerCasts.contains(cast) || isZero(cast) ||
        (isFromStruct && (pointsAtPayload(operand) || pointedRecord(cast->getType())))) {
        return {};
    }
    Held to = fresh(cast->getType());
    if (cast->getCastKind() == CK_IntegralToPointer &&
        isAddress(findings.valueOf(operand).value_or(0))) {
        from = fresh(findings.context.VoidPtrTy);
        takeFromOutside(from, "a fixed address", cast->getExprLoc());
    }
    if (givesNewMemory(operand) || blindCasts.contains(cast)) {
        // No pointers that are stored in it go along.
        holders.assign({from.holder, isFromStruct ? from.type : findings.context.VoidPtrTy},
                       {to.holder, to.holder == noHolder ? to.type : findings.context.VoidPtrTy},
                       cast->getExprLoc());
    } else {
        holders.assign(from, to, cast->getExprLoc());
    }
    return to;
}

Held Tracer::traceIntegerCast(Held from, QualType type)
{
    if (from.holder == noHolder || holders.canHideAddress(type) ||
        !holders.canHideAddress(from.type)) {
        return from;
    }
    Held narrow = fresh(type);
    holders.addFlow({Flow::Narrow, from.holder, narrow.holder});
    return narrow;
}

Held Tracer::traceChoice(const Expr *choice, ArrayRef<const Expr *> values)
{
    Held result = fresh(choice->getType());
    for (const Expr *value : values) {
        holders.assign(trace(value), result, value->getExprLoc());
    }
    return result;
}

// Any operand may be stored, and any that is a pointer to a value may be loaded into.
Held Tracer::traceAtomic(const AtomicExpr *atomic)
{
    Held pointer = trace(atomic->getPtr());
    Held object = holders.pointee(pointer);
    for (const Stmt *child : llvm::drop_begin(atomic->children())) {
        Held operand = trace(cast<Expr>(child));
        if (operand.type->isPointerType() &&
            findings.context.hasSameUnqualifiedType(operand.type->getPointeeType(),
                                                    plainType(object.type))) {
            operand = holders.pointee(operand);
            holders.assign(object, operand, atomic->getExprLoc());
        }
        holders.assign(operand, object, atomic->getExprLoc());
    }
    return object;
}

Held Tracer::traceAddress(const Expr *object, QualType type)
{
    object = object->IgnoreParens();
    const auto *element = dyn_cast<ArraySubscriptExpr>(object);
    if (element != nullptr && element->getBase()->getType()->isPointerType()) {
        noteHeaderCast(element->getBase(), element->getIdx(), /*isSubtracted=*/false);
        Held address = fresh(type);
        traceStep(trace(element->getBase()), element->getIdx(), /*isSubtracted=*/false, address);
        return address;
    }
    const auto *access = dyn_cast<UnaryOperator>(object);
    if (access != nullptr && access->getOpcode() == UO_Deref) {
        return trace(access->getSubExpr());
    }

    Held address = holders.addressOf(trace(object), type);
    QualType scalar = plainType(object->getType());
    if (!scalar->isArithmeticType()) {
        return address;
    }
    std::string place = findings.placeOf(object->getExprLoc());
    const auto *member = dyn_cast<MemberExpr>(object);
    const auto *field = member == nullptr ? nullptr : cast<FieldDecl>(member->getMemberDecl());
    if (field != nullptr && !object->getType()->isArrayType()) {
        if (!field->getParent()->isUnion()) {
            holders.addOrigin({Origin::MemberAddress, address.holder, place,
                               tagOf(field->getParent()), findings.sizeOf(scalar)});
        }
    } else {
        holders.addOrigin({Origin::Buffer, address.holder, place});
    }
    return address;
}

// `pointer[index]`, or without an index, `*pointer`.
Held Tracer::traceAccess(const Expr *access, const Expr *pointer, const Expr *index)
{
    std::optional<int64_t> position = 0;
    if (index != nullptr) {
        noteHeaderCast(pointer, index, /*isSubtracted=*/false);
        trace(index);
        position = findings.valueOf(index);
    }
    // An access to a declared array stays inside it.
    const auto *decay = dyn_cast<CastExpr>(pointer->IgnoreParens());
    if (decay != nullptr && decay->getCastKind() == CK_ArrayToPointerDecay &&
        isa<DeclRefExpr, MemberExpr>(decay->getSubExpr()->IgnoreParens())) {
        return trace(decay->getSubExpr());
    }
    Held address = trace(pointer);
    if (!address.type->isPointerType()) {
        return {};
    }
    SourceLocation where = access->getExprLoc();
    uint64_t bytes = findings.sizeOf(access->getType());
    const auto *sum = dyn_cast<BinaryOperator>(pointer->IgnoreParens());
    if (position == 0 && (sum == nullptr || !sum->isAdditiveOp() || measuresStruct(sum))) {
        use(Use::Opening, bytes == 0 ? noHolder : address.holder, where, bytes);
    } else if (position.value_or(0) < 0) {
        use(Use::Backwards, address.holder, where);
    } else if (index == nullptr || !skipsStruct(index)) {
        use(stores.contains(access) ? Use::Write : Use::Read, address.holder, where, bytes);
    }
    return holders.pointee(address);
}

} // namespace riffle
