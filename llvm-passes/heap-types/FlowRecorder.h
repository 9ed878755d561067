// Names the holders of one declaration, and collects its flows (support/Flows.h).
#ifndef RIFFLE_HEAP_TYPES_FLOW_RECORDER_H
#define RIFFLE_HEAP_TYPES_FLOW_RECORDER_H

#include "support/Flows.h"

#include "clang/AST/ASTContext.h"
#include "llvm/ADT/StringSet.h"

namespace riffle {

// An empty holder is a value that can't be an address. Flows from it and to it are dropped.
using Holder = std::string;

class FlowRecorder {
public:
    explicit FlowRecorder(clang::NamedDecl &owner);

    void add(Flow kind, const Holder &to, const Holder &from, const Holder &other = "");
    Holder temporary();
    // A temporary that gets this one flow.
    Holder derive(Flow kind, const Holder &from, const Holder &other = "");
    Holder either(const Holder &one, const Holder &other);

    Holder of(const clang::VarDecl &variable) const;
    Holder of(const clang::FieldDecl &field) const;
    Holder allocationAt(clang::SourceLocation location) const;
    // Gets what any member of the record holds.
    Holder contentsOf(const clang::RecordDecl &record);
    void markAsMessage(const clang::RecordDecl &record);

    // A function, or else all the functions of one type that are called through pointers.
    std::string callee(const clang::FunctionDecl &function) const;
    static std::string callee(clang::QualType functionType);
    static Holder parameter(const std::string &callee, unsigned position);
    static Holder result(const std::string &callee);

    // Tags the declaration with what has been collected.
    void finish();

private:
    clang::PresumedLoc placeOf(clang::SourceLocation location) const;
    std::string symbol(const clang::NamedDecl &declaration) const;

    clang::NamedDecl &owner;
    std::string prefix;
    std::string text;
    llvm::StringSet<> lines;
    unsigned temporaries = 0;
};

// Whether it, or an element of it, has room for an address.
bool canHoldAddress(const clang::ASTContext &context, clang::QualType type);

// Whether it is the payload of a message, or the address in one of its buffers.
bool isMessageField(const clang::FieldDecl &field);

} // namespace riffle

#endif
