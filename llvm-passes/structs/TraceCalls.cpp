// Follows values into functions and out of them. Only all files together tell whether a function
// is the program's, so a call to one that this file lacks is recorded both ways.
#include "structs/Expressions.h"
#include "structs/Tracer.h"

#include "clang/AST/Attr.h"
#include "clang/Basic/Builtins.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace riffle {
namespace {

bool takesVoidPointer(QualType type)
{
    return llvm::any_of(parameterTypesOf(functionTypeOf(type)),
                        [](QualType it) { return it->isVoidPointerType(); });
}

bool isArgumentList(const Expr *argument)
{
    const RecordDecl *record = pointedRecord(argument->getType());
    return record != nullptr && record->getName() == "__va_list_tag";
}

bool isCount(QualType type)
{
    const auto *name = type->getAs<TypedefType>();
    return name != nullptr &&
           llvm::is_contained<std::initializer_list<StringRef>>(
               {"size_t", "ssize_t", "off_t", "time_t"}, name->getDecl()->getName());
}

// The C library takes an address as an integer only among variadic arguments, or as an `intptr_t`.
bool takesNumber(const FunctionDecl *function, unsigned parameter)
{
    QualType type = function->getParamDecl(parameter)->getType();
    bool isLibrary =
        function->getASTContext().getSourceManager().isInSystemHeader(function->getLocation());
    return isCount(type) || (isLibrary && type->isIntegerType() &&
                             !StringRef(type.getAsString()).ends_with("intptr_t"));
}

} // namespace

Held Tracer::traceCall(const CallExpr *expression)
{
    if (expression->isUnevaluatedBuiltinCall(findings.context)) {
        return {};
    }
    const FunctionDecl *callee = expression->getDirectCallee();
    Call call{
        calledName(expression), {}, fresh(expression->getType()), expression->getExprLoc(), callee};
    bool isBlind = namesMemoryManager(call.name) || call.name.starts_with("mem");
    bool isSized = false;
    for (const Expr *argument : expression->arguments()) {
        if (isBlind && argument->getType()->isVoidPointerType()) {
            blindCasts.insert(argument->IgnoreParens());
        }
        call.arguments.push_back({trace(argument), argument});
        isSized |= argument->getType()->isIntegerType() && measuresStruct(argument);
    }
    if (getsBulkStructs(expression)) {
        traceAllocation(call);
        return call.result;
    }
    if (callee != nullptr && traceLibraryCall(call)) {
        return call.result;
    }
    if (currentFunction != nullptr && currentFunction->isVariadic() &&
        llvm::any_of(expression->arguments(), isArgumentList)) {
        holders.passVariadic(currentFunction->getName(), Holders::handedOnList, call.where);
    }

    Held function = callee != nullptr ? holders.of(callee) : trace(expression->getCallee());
    passArguments(call, function);
    Held returned = holders.result(function, call.result.type);
    if (givesNewMemory(expression)) {
        holders.addFlow({Flow::Allocated, returned.holder, call.result.holder});
        traceAllocation(call);
    } else {
        bool givesRoom = isSized && call.result.type->isPointerType();
        holders.assign(returned, call.result, call.where, givesRoom ? Flow::Sized : Flow::Return);
    }
    if (callee != nullptr && !callee->isDefined()) {
        traceOutsideCall(call, callee);
    }
    return call.result;
}

// Whatever is given to a pointer to the function is given to the function.
void Tracer::traceFunctionAddress(const FunctionDecl *function, SourceLocation where)
{
    if (function->isVariadic()) {
        holders.passVariadic(Holders::indirectList, function->getName(), where);
    }
    if (function->isDefined()) {
        return;
    }
    Held self = holders.of(function);
    Call call{function->getName(), {}, holders.result(self, function->getReturnType()), where};
    for (const auto &[number, type] :
         llvm::enumerate(parameterTypesOf(functionTypeOf(self.type)))) {
        call.arguments.push_back({holders.parameter(self, number, type), nullptr});
    }
    if (function->isVariadic()) {
        for (QualType type : holders.variadicTypes()) {
            call.arguments.push_back({holders.variadic(Holders::indirectList, type), nullptr});
        }
    }
    if (!traceLibraryCall(call)) {
        traceOutsideCall(call, function);
    }
}

void Tracer::passArguments(const Call &call, Held callee)
{
    const auto *prototype = dyn_cast_or_null<FunctionProtoType>(functionTypeOf(callee.type));
    for (const auto &[number, argument] : llvm::enumerate(call.arguments)) {
        Held parameter = holders.variadic(call.callee == nullptr ? Holders::indirectList
                                                                 : call.callee->getName(),
                                          argument.value.type);
        if (prototype == nullptr) {
            bool isStruct = pointedRecord(argument.value.type) != nullptr;
            parameter = holders.parameter(
                callee, number, isStruct ? findings.context.VoidPtrTy : argument.value.type);
        } else if (number < prototype->getNumParams()) {
            parameter = holders.parameter(callee, number, prototype->getParamType(number));
        }
        holders.assign(argument.value, parameter, call.where, Flow::Argument, call.result.holder);
    }
}

// Each call of an allocator gives a block of its own, or the block that it was given.
void Tracer::traceAllocation(const Call &call)
{
    HolderId length = holders.temporary();
    for (const Argument &argument : call.arguments) {
        if (argument.value.type->isIntegerType()) {
            holders.addFlow({Flow::Derive, argument.value.holder, length});
        } else if (argument.value.type->isVoidPointerType() &&
                   call.name.contains_insensitive("realloc")) {
            holders.addFlow({Flow::Copy, argument.value.holder, call.result.holder});
        }
    }
    holders.addOrigin(
        {Origin::Block, call.result.holder, findings.placeOf(call.where), "", 0, length});
}

void Tracer::traceOutsideCall(const Call &call, const FunctionDecl *callee)
{
    unsigned builtin = callee->getBuiltinID();
    if (builtin != 0 && callee->isImplicit() && findings.context.BuiltinInfo.isConst(builtin)) {
        return;
    }
    bool isFormatted = call.name.contains("printf") || callee->hasAttr<FormatAttr>();
    if (isFormatted) {
        traceFormat(call);
    }
    std::optional<size_t> context = traceContext(call);
    for (const auto &[number, argument] : llvm::enumerate(call.arguments)) {
        bool isPrinted =
            isFormatted && number >= callee->getNumParams() && !call.name.contains("scanf");
        bool isManaged = namesMemoryManager(call.name) && argument.value.type->isVoidPointerType();
        bool isLength = number < callee->getNumParams() && takesNumber(callee, number);
        if (!isPrinted && !isManaged && !isLength && number != context) {
            giveOutside(argument.value, call.name, call.where);
        }
        for (const auto &[place, type] :
             llvm::enumerate(parameterTypesOf(functionTypeOf(argument.value.type)))) {
            if (type->isVoidPointerType() &&
                (!context || type->getPointeeType().isConstQualified())) {
                takeFromOutside(holders.parameter(argument.value, place, type), call.name,
                                call.where);
            }
        }
    }
    if (call.result.holder == noHolder) {
        giveOutside(call.result, call.name, call.where);
    } else if (!namesMemoryManager(call.name) && !isCount(call.result.type)) {
        takeFromOutside(call.result, call.name, call.where);
    }
}

void Tracer::takeFromOutside(Held value, StringRef name, SourceLocation where)
{
    if (holders.canHideAddress(plainType(value.type))) {
        bool isNumber = value.type->isIntegerType() && name != "syscall";
        holders.addOrigin({isNumber ? Origin::Number : Origin::Foreign, value.holder,
                           findings.placeOf(where), "", 0, noHolder, name.str()});
    }
}

// In `visit(tree, callback, context)`, the `void *` next to the callback is only handed back.
std::optional<size_t> Tracer::traceContext(const Call &call)
{
    auto isContext = [&](size_t number) {
        if (number >= call.arguments.size()) {
            return false;
        }
        QualType type = call.arguments[number].value.type;
        bool hasLength = number + 1 < call.arguments.size() &&
                         holders.canHideAddress(call.arguments[number + 1].value.type) &&
                         call.arguments[number + 1].value.type->isIntegerType();
        return type->isVoidPointerType() && !type->getPointeeType().isConstQualified() &&
               !hasLength;
    };
    for (const auto &[callback, argument] : llvm::enumerate(call.arguments)) {
        size_t context = isContext(callback + 1) ? callback + 1 : callback - 1;
        if (!takesVoidPointer(argument.value.type) || !isContext(context)) {
            continue;
        }
        ArrayRef<QualType> types = parameterTypesOf(functionTypeOf(argument.value.type));
        for (const auto &[number, type] : llvm::enumerate(types)) {
            if (type->isVoidPointerType() && !type->getPointeeType().isConstQualified()) {
                passToCallback(call, context, callback, number);
            }
        }
        return context;
    }
    return std::nullopt;
}

// The other side sees all that the value leads to.
void Tracer::giveOutside(Held value, StringRef name, SourceLocation where)
{
    value.type = plainType(value.type);
    if (value.type->isRecordType()) {
        value.type = findings.context.getPointerType(value.type);
    }
    if (const FunctionType *callback = functionTypeOf(value.type)) {
        for (QualType type : parameterTypesOf(callback)) {
            giveOutside({noHolder, type}, name, where);
        }
        giveOutside({noHolder, callback->getReturnType()}, name, where);
        return;
    }
    Use::Kind kind = Use::OutsideNumber;
    if (value.type->isPointerType()) {
        bool isScalars = plainType(value.type->getPointeeType())->isScalarType();
        kind = isScalars ? Use::OutsideScalars : Use::OutsidePointer;
    }
    holders.addUse({kind, holders.untyped(value, where), findings.placeOf(where), name.str()});
    if (value.type->isPointerType() && plainType(value.type->getPointeeType())->isPointerType()) {
        giveOutside(holders.pointee(value), name, where);
        if (!value.type->getPointeeType().isConstQualified() && !namesMemoryManager(name)) {
            takeFromOutside(holders.pointee(value), name, where);
        }
    }
}

Held Tracer::traceVariadic(const VAArgExpr *argument)
{
    Held value = fresh(argument->getType());
    bool isOwn = currentFunction != nullptr && currentFunction->isVariadic();
    holders.assign(
        holders.variadic(isOwn ? currentFunction->getName() : Holders::handedOnList, value.type),
        value, argument->getExprLoc());
    return value;
}

// Assembly with no instructions only hides values from the optimizer.
void Tracer::traceAssembly(const GCCAsmStmt *assembly)
{
    bool isEmpty = assembly->getAsmString()->getString().trim().empty();
    for (const Stmt *child : const_cast<GCCAsmStmt *>(assembly)->children()) {
        const auto *operand = cast<Expr>(child);
        if (!isEmpty) {
            giveOutside(trace(operand), "inline assembly", operand->getExprLoc());
        }
        for (const Expr *output : assembly->outputs()) {
            if (isEmpty && output != operand) {
                holders.assign(trace(operand), trace(output), operand->getExprLoc());
            }
        }
    }
}

} // namespace riffle
