// What a pointer points at, and a function's parameters and result, are parts of its holder. An
// assignment joins the parts as well, so calls through pointers need no call graph.
#include "structs/Holders.h"
#include "structs/Expressions.h"

using namespace clang;

namespace riffle {
namespace {

// A parameter's part is its number.
constexpr int pointeePart = -1;
constexpr int resultPart = -2;

bool pointsToPointer(QualType type)
{
    return type->isPointerType() &&
           type->getPointeeType()->getBaseElementTypeUnsafe()->isPointerType();
}

} // namespace

HolderId Holders::create(std::string name, bool isShared)
{
    flows.holders.push_back({std::move(name), isShared});
    return flows.holders.size() - 1;
}

HolderId Holders::temporary()
{
    return create("", /*isShared=*/false);
}

HolderId Holders::named(const std::string &name)
{
    HolderId &holder = byName[name];
    if (holder == noHolder) {
        holder = create(name, /*isShared=*/true);
    }
    return holder;
}

HolderId Holders::part(HolderId whole, int number, bool isShared)
{
    if (whole == noHolder) {
        return noHolder;
    }
    HolderId &holder = byPart[{whole, number}];
    if (holder == noHolder) {
        const std::string &name = flows.holders[whole].name;
        holder = create(name.empty() ? "" : name + "/" + std::to_string(number), isShared);
    }
    return holder;
}

Held Holders::of(const ValueDecl *declaration)
{
    QualType type = declaration->getType();
    if (recordOf(type) != nullptr || pointedRecord(type) != nullptr) {
        return {noHolder, type};
    }
    HolderId &holder = byDeclaration[declaration->getCanonicalDecl()];
    if (holder != noHolder) {
        return {holder, type};
    }
    const auto *variable = dyn_cast<VarDecl>(declaration);
    if (const auto *field = dyn_cast<FieldDecl>(declaration)) {
        holder = named(holderOfMember(tagOf(field->getParent()), field->getName().str()));
    } else if (declaration->hasExternalFormalLinkage()) {
        StringRef name = declaration->getName();
        name.consume_front("__real_");
        holder = named(name.str());
    } else {
        holder = create("", /*isShared=*/variable != nullptr && variable->hasGlobalStorage());
    }
    if (isa<FunctionDecl>(declaration)) {
        functions.insert(holder);
    }
    return {holder, type};
}

Held Holders::pointee(Held pointer)
{
    QualType type = pointer.type->getPointeeType();
    if (type->isFunctionType()) {
        return {pointer.holder, type};
    }
    return {part(pointer.holder, pointeePart, /*isShared=*/true), type};
}

Held Holders::addressOf(Held object, QualType pointerType)
{
    if (object.type->isFunctionType()) {
        return {object.holder, pointerType};
    }
    if (pointedRecord(pointerType) != nullptr) {
        return {noHolder, pointerType};
    }
    HolderId address = temporary();
    byPart[{address, pointeePart}] = object.holder;
    return {address, pointerType};
}

void Holders::sharePointee(Held from, Held to)
{
    if (from.type->isPointerType() && to.holder != noHolder) {
        HolderId elements = pointee(from).holder;
        byPart.try_emplace({to.holder, pointeePart}, elements);
    }
}

Held Holders::parameter(Held function, unsigned number, QualType type)
{
    return {part(function.holder, number, !functions.contains(function.holder)), type};
}

Held Holders::result(Held function, QualType type)
{
    return {part(function.holder, resultPart, !functions.contains(function.holder)), type};
}

Held Holders::variadic(StringRef list, QualType type)
{
    ASTContext &context = findings.context;
    if (type->isVoidPointerType() || pointedRecord(type) != nullptr) {
        type = context.VoidPtrTy;
    } else if (!type->isPointerType() && !canHideAddress(type)) {
        return {noHolder, type};
    }
    std::string name = list.str();
    if (!type->isPointerType()) {
        return {named(name + "...number"), type};
    }
    if (type->isVoidPointerType() || type->getPointeeType()->isCharType()) {
        return {named(name + (type->isVoidPointerType() ? "...void" : "...char")), type};
    }
    return {named(name + "...other"), type};
}

std::vector<QualType> Holders::variadicTypes() const
{
    ASTContext &context = findings.context;
    return {context.LongTy, context.VoidPtrTy, context.getPointerType(context.CharTy),
            context.getPointerType(context.VoidPtrTy)};
}

void Holders::passVariadic(StringRef from, StringRef to, SourceLocation where)
{
    for (QualType type : variadicTypes()) {
        assign(variadic(from, type), variadic(to, type), where);
    }
}

bool Holders::canHideAddress(QualType type) const
{
    if (type->isPointerType()) {
        return pointedRecord(type) == nullptr && !type->isFunctionPointerType();
    }
    return type->isIntegerType() && findings.sizeOf(type) >= sizeof(uint64_t);
}

HolderId Holders::untyped(Held pointer, SourceLocation where)
{
    const RecordDecl *record = pointedRecord(pointer.type);
    if (record == nullptr) {
        return canHideAddress(pointer.type) ? pointer.holder : noHolder;
    }
    HolderId holder = temporary();
    addOrigin({Origin::Address, holder, findings.placeOf(where), tagOf(record)});
    return holder;
}

void Holders::assign(Held from, Held to, SourceLocation where, Flow::Kind kind, HolderId other)
{
    from.type = plainType(from.type);
    to.type = plainType(to.type);
    const RecordDecl *source = pointedRecord(from.type);
    if (const RecordDecl *target = pointedRecord(to.type)) {
        if (source == nullptr || tagOf(source) != tagOf(target)) {
            addUse({Use::Cast, untyped(from, where), findings.placeOf(where), tagOf(target)});
        }
    } else if (functionTypeOf(from.type) != nullptr || functionTypeOf(to.type) != nullptr) {
        assignFunctions(from, to, where);
    } else if (canHideAddress(from.type) && canHideAddress(to.type)) {
        addFlow({kind, from.holder, to.holder, other});
        assignPointees(from, to, where);
    } else if (source != nullptr && canHideAddress(to.type)) {
        addFlow({kind, untyped(from, where), to.holder, other});
    } else if (from.type->isIntegerType() && to.type->isIntegerType()) {
        addFlow({kind, from.holder, to.holder});
    }
}

// After `void **copy = slot`, what is stored through either can be loaded through the other.
void Holders::assignPointees(Held from, Held to, SourceLocation where)
{
    auto keepsAddresses = [&](QualType type) {
        return pointsToPointer(type) ||
               (type->isPointerType() && canHideAddress(plainType(type->getPointeeType())));
    };
    if (from.holder == noHolder || to.holder == noHolder) {
        return;
    }
    if (keepsAddresses(from.type) && keepsAddresses(to.type)) {
        assign(pointee(from), pointee(to), where);
        if (!to.type->getPointeeType().isConstQualified()) {
            assign(pointee(to), pointee(from), where);
        }
    } else if (pointsToPointer(from.type)) {
        loseTrack(from, where);
    } else if (pointsToPointer(to.type)) {
        loseTrack(to, where);
    }
}

// A `void **` that becomes a `void *` may come back as any other `void **`.
void Holders::loseTrack(Held pointer, SourceLocation where)
{
    Held stored = pointee(pointer);
    stored.type = plainType(stored.type);
    if (pointedRecord(stored.type) == nullptr) {
        Held lost{named("*" + nameOfType(stored.type->getPointeeType())), stored.type};
        assign(stored, lost, where);
        assign(lost, stored, where);
    } else {
        assign(stored,
               {named("*" + nameOfType(findings.context.VoidTy)), findings.context.VoidPtrTy},
               where);
    }
}

void Holders::assignFunctions(Held from, Held to, SourceLocation where)
{
    const FunctionType *callee = functionTypeOf(from.type);
    const FunctionType *caller = functionTypeOf(to.type);
    ArrayRef<QualType> taken = parameterTypesOf(callee);
    ArrayRef<QualType> given = parameterTypesOf(caller);
    if (from.holder == noHolder || to.holder == noHolder) {
        return;
    }
    if (callee != nullptr && caller != nullptr) {
        for (unsigned i = 0; i < taken.size(); i++) {
            // A call without a prototype passes each pointer as if it were a void pointer.
            QualType type = i < given.size() ? given[i] : findings.context.VoidPtrTy;
            assign(parameter(to, i, type), parameter(from, i, taken[i]), where);
        }
        assign(result(from, callee->getReturnType()), result(to, caller->getReturnType()), where);
    }
    // A function that is kept as some other type may come back wherever its own is made from one.
    if (callee == nullptr || caller == nullptr || taken.size() != given.size()) {
        auto anyOfType = [&](const FunctionType *type) {
            QualType canonical = type->getCanonicalTypeInternal();
            return Held{named(canonical.getAsString()), canonical};
        };
        if (callee != nullptr) {
            assignFunctions(from, anyOfType(callee), where);
        }
        if (caller != nullptr) {
            assignFunctions(anyOfType(caller), to, where);
        }
    }
}

void Holders::addFlow(Flow flow)
{
    if (flow.from != noHolder && flow.to != noHolder && flow.from != flow.to) {
        flows.flows.push_back(flow);
    }
}

void Holders::addOrigin(Origin origin)
{
    if (origin.holder != noHolder) {
        flows.origins.push_back(std::move(origin));
    }
}

void Holders::addUse(Use use)
{
    if (use.holder != noHolder) {
        flows.uses.push_back(std::move(use));
    }
}

} // namespace riffle
