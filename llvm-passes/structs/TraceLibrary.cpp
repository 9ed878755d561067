// What the C library's functions do with the addresses that they are given. One that is not known
// here is taken to rely on C's layouts.
#include "structs/Expressions.h"
#include "structs/Tracer.h"

using namespace clang;

namespace riffle {
namespace {

bool isOneOf(StringRef name, std::initializer_list<StringRef> names)
{
    return llvm::is_contained(names, name);
}

bool ignoresContents(StringRef name)
{
    return isOneOf(name, {"munmap", "mprotect", "madvise", "mlock", "munlock", "prefetch",
                          "va_start", "va_end", "va_copy"});
}

bool returnsFirstArgument(StringRef name)
{
    return isOneOf(
        name, {"expect", "expect_with_probability", "assume_aligned", "align_up", "align_down"});
}

bool countsBits(StringRef name)
{
    return isOneOf(name.rtrim('l'), {"ctz", "clz", "ffs", "popcount"});
}

} // namespace

bool Tracer::traceLibraryCall(const Call &call)
{
    if (call.arguments.empty()) {
        return false;
    }
    Held first = call.arguments.front().value;
    if (returnsFirstArgument(call.name)) {
        holders.assign(first, call.result, call.where);
    } else if (countsBits(call.name)) {
        use(Use::Shift, first.holder, call.where);
    } else if (call.name.starts_with("__sync_") && first.type->isPointerType()) {
        for (const Argument &argument : llvm::drop_begin(call.arguments)) {
            holders.assign(argument.value, holders.pointee(first), call.where);
        }
        holders.assign(holders.pointee(first), call.result, call.where);
    } else {
        return ignoresContents(call.name) || traceMemoryCall(call) || traceCallbackCall(call);
    }
    return true;
}

bool Tracer::traceMemoryCall(const Call &call)
{
    constexpr size_t mappedFile = 4;
    size_t count = call.arguments.size();
    Held first = call.arguments.front().value;
    if (isOneOf(call.name, {"memcpy", "memmove", "memcmp", "bcopy", "bcmp"}) && count >= 3) {
        traceCopy(call);
    } else if (call.name == "memset" && count >= 3) {
        traceSpan(call, 0, 2);
    } else if (isOneOf(call.name, {"bzero", "explicit_bzero"}) && count == 2) {
        traceSpan(call, 0, 1);
    } else if (isOneOf(call.name, {"sbrk", "memalign"}) ||
               (call.name == "mmap" && count > mappedFile &&
                call.arguments[mappedFile].expression != nullptr &&
                findings.valueOf(call.arguments[mappedFile].expression) == -1)) {
        traceAllocation(call);
        return true;
    } else if (call.name == "posix_memalign" && first.type->isPointerType()) {
        traceAllocation({call.name, call.arguments, holders.pointee(first), call.where});
        return true;
    } else {
        return false;
    }
    if (call.result.type->isPointerType()) {
        holders.addFlow({Flow::Copy, first.holder, call.result.holder});
    }
    return true;
}

bool Tracer::traceCallbackCall(const Call &call)
{
    size_t count = call.arguments.size();
    Held first = call.arguments.front().value;
    Held last = call.arguments.back().value;
    auto keptAs = [&](const char *name) {
        return Held{holders.named(name), findings.context.VoidPtrTy};
    };
    if (isOneOf(call.name, {"qsort", "qsort_r"}) && count >= 4) {
        // The BSDs' qsort_r has its context before the comparison, and passes it first.
        bool isBsd = count > 4 && functionTypeOf(last.type) != nullptr;
        size_t comparison = isBsd ? 4 : 3;
        traceSpan(call, 0, 2);
        passToCallback(call, 0, comparison, 1);
        passToCallback(call, 0, comparison, isBsd ? 2 : 0);
        passToCallback(call, isBsd ? 3 : 4, comparison, isBsd ? 0 : 2);
    } else if (call.name == "bsearch" && count == 5) {
        traceSpan(call, 1, 3);
        passToCallback(call, 0, 4, 0);
        passToCallback(call, 1, 4, 1);
        holders.assign(call.arguments[1].value, call.result, call.where);
    } else if (call.name == "pthread_create" && count == 4) {
        passToCallback(call, 3, 2, 0);
        holders.assign(holders.result(call.arguments[2].value, findings.context.VoidPtrTy),
                       keptAs("a thread's result"), call.where);
    } else if (call.name == "pthread_exit") {
        holders.assign(first, keptAs("a thread's result"), call.where);
    } else if (call.name == "pthread_join" && last.type->isPointerType()) {
        holders.assign(keptAs("a thread's result"), holders.pointee(last), call.where);
    } else if (call.name == "pthread_setspecific") {
        holders.assign(last, keptAs("a thread's value"), call.where);
    } else if (call.name == "pthread_getspecific") {
        holders.assign(keptAs("a thread's value"), call.result, call.where);
    } else {
        return false;
    }
    return true;
}

void Tracer::passToCallback(const Call &call, size_t value, size_t callback, unsigned parameter)
{
    if (value < call.arguments.size()) {
        Held function = call.arguments[callback].value;
        holders.assign(call.arguments[value].value,
                       holders.parameter(function, parameter, findings.context.VoidPtrTy),
                       call.where);
    }
}

void Tracer::traceCopy(const Call &call)
{
    std::array<Held, 2> sides;
    for (size_t side : {0, 1}) {
        const Argument &argument = call.arguments[side];
        sides[side] = argument.expression == nullptr
                          ? argument.value
                          : trace(argument.expression->IgnoreParenCasts());
        if (argument.expression != nullptr && sides[side].type->isArrayType()) {
            sides[side] = holders.addressOf(sides[side],
                                            findings.context.getArrayDecayedType(sides[side].type));
        }
        traceSpan(call, side, 2);
    }
    auto pointsToScalar = [](Held it) {
        return it.type->isPointerType() && plainType(it.type->getPointeeType())->isScalarType();
    };

    // A comparison would see the padding, which no assignment sets, and the order of the members.
    for (size_t side : {0, 1}) {
        if (pointsToScalar(sides[1 - side]) || call.name.ends_with("cmp")) {
            useAsBytes(call, side);
        } else {
            use(Use::Copy, call.arguments[side].value.holder, call.where, 0,
                call.arguments[1 - side].value.holder);
        }
    }
    // The bytes may be addresses themselves.
    if (pointsToScalar(sides[0]) && pointsToScalar(sides[1])) {
        holders.assign(holders.pointee(sides[1]), holders.pointee(sides[0]), call.where);
    }
}

void Tracer::traceSpan(const Call &call, size_t pointer, size_t length)
{
    const Argument &size = call.arguments[length];
    HolderId address = call.arguments[pointer].value.holder;
    std::optional<int64_t> bytes =
        size.expression == nullptr ? std::nullopt : findings.valueOf(size.expression);
    if (bytes && !measuresStruct(size.expression) && call.name.starts_with("mem")) {
        use(Use::Opening, address, call.where, *bytes);
    } else {
        use(Use::Span, address, call.where, 0, size.value.holder);
    }
}

// Of what `printf` is given, only strings are read.
void Tracer::traceFormat(const Call &call)
{
    if (call.name.starts_with("v")) {
        QualType string = findings.context.getPointerType(findings.context.CharTy);
        holders.addUse({Use::Bytes, holders.variadic(Holders::handedOnList, string).holder,
                        findings.placeOf(call.where), call.name.str()});
    }
    bool printsStrings = true;
    for (const auto &[number, argument] : llvm::enumerate(call.arguments)) {
        const Expr *text =
            argument.expression == nullptr ? nullptr : argument.expression->IgnoreParenCasts();
        QualType type = argument.value.type;
        const auto *format = dyn_cast_or_null<StringLiteral>(text);
        if (format != nullptr && format->getBytes().contains('%')) {
            printsStrings = format->getBytes().contains('s');
        } else if (printsStrings && type->isPointerType() && type->getPointeeType()->isCharType()) {
            useAsBytes(call, number);
        }
    }
}

void Tracer::useAsBytes(const Call &call, size_t number)
{
    holders.addUse({Use::Bytes, call.arguments[number].value.holder, findings.placeOf(call.where),
                    call.name.str()});
}

} // namespace riffle
