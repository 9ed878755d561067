// Turns a file's code into flows. TraceValues.cpp has declarations, casts and memory accesses,
// TraceArithmetic.cpp the operators, TraceCalls.cpp calls, and TraceLibrary.cpp the C library.
#ifndef RIFFLE_STRUCTS_TRACER_H
#define RIFFLE_STRUCTS_TRACER_H

#include "structs/ContainerOf.h"
#include "structs/Holders.h"

namespace riffle {

class Tracer {
public:
    Tracer(Findings &findings, const ContainerOfParts &containerOf)
        : findings(findings), containerOf(containerOf), holders(findings)
    {
    }

    void traceFunction(const clang::FunctionDecl *function);
    void traceVariable(const clang::VarDecl *variable);
    void traceUnion(const clang::RecordDecl *record);

    // Traces each expression only once. For an lvalue, this gives the object's own holder.
    Held trace(const clang::Expr *expression);

private:
    struct Argument {
        Held value;
        const clang::Expr *expression; // null in a call through a pointer
    };

    struct Call {
        llvm::StringRef name;
        std::vector<Argument> arguments;
        Held result;
        clang::SourceLocation where;
        const clang::FunctionDecl *callee = nullptr;
    };

    Findings &findings;
    const ContainerOfParts &containerOf;
    Holders holders;
    const clang::FunctionDecl *currentFunction = nullptr;
    llvm::DenseMap<const clang::Expr *, Held> traced;
    llvm::DenseSet<const clang::Expr *> stores;
    llvm::DenseSet<const clang::Expr *>
        blindCasts; // the arguments of `free`, `memset` and the like
    llvm::DenseSet<const clang::Expr *> headerCasts; // as in `(struct header *)payload - 1`

    // TraceValues.cpp
    Held fresh(clang::QualType type);
    void use(Use::Kind kind, HolderId holder, clang::SourceLocation where, uint64_t amount = 0,
             HolderId other = noHolder);
    void traceStatement(const clang::Stmt *statement);
    void initialize(Held object, const clang::Expr *value);
    Held traceAnew(const clang::Expr *expression);
    Held traceReference(const clang::DeclRefExpr *reference);
    Held traceCast(const clang::CastExpr *cast);
    Held traceIntegerCast(Held from, clang::QualType type);
    Held traceChoice(const clang::Expr *choice, llvm::ArrayRef<const clang::Expr *> values);
    Held traceAtomic(const clang::AtomicExpr *atomic);
    Held traceAddress(const clang::Expr *object, clang::QualType type);
    Held traceAccess(const clang::Expr *access, const clang::Expr *pointer,
                     const clang::Expr *index);

    // TraceArithmetic.cpp
    Held traceUnary(const clang::UnaryOperator *operation);
    Held traceBinary(const clang::BinaryOperator *operation);
    Held traceArithmetic(const clang::BinaryOperator *operation, clang::BinaryOperatorKind kind);
    Held traceSize(const clang::Expr *size);
    void traceStep(Held from, const clang::Expr *distance, bool isSubtracted, Held to);
    void traceFixedStep(Held from, int64_t elements, Held to, clang::SourceLocation where);
    void traceSizeUse(const clang::Expr *size, clang::BinaryOperatorKind kind,
                      const clang::Expr *other, bool isLeft);
    void noteHeaderCast(const clang::Expr *pointer, const clang::Expr *distance, bool isSubtracted);

    // TraceCalls.cpp
    Held traceCall(const clang::CallExpr *expression);
    void traceFunctionAddress(const clang::FunctionDecl *function, clang::SourceLocation where);
    void passArguments(const Call &call, Held callee);
    void traceAllocation(const Call &call);
    void traceOutsideCall(const Call &call, const clang::FunctionDecl *callee);
    std::optional<size_t> traceContext(const Call &call);
    void giveOutside(Held value, llvm::StringRef name, clang::SourceLocation where);
    void takeFromOutside(Held value, llvm::StringRef name, clang::SourceLocation where);
    Held traceVariadic(const clang::VAArgExpr *argument);
    void traceAssembly(const clang::GCCAsmStmt *assembly);

    // TraceLibrary.cpp
    bool traceLibraryCall(const Call &call);
    bool traceMemoryCall(const Call &call);
    bool traceCallbackCall(const Call &call);
    void traceCopy(const Call &call);
    void traceSpan(const Call &call, size_t pointer, size_t length);
    void traceFormat(const Call &call);
    void useAsBytes(const Call &call, size_t number);
    void passToCallback(const Call &call, size_t value, size_t callback, unsigned parameter);
};

} // namespace riffle

#endif
