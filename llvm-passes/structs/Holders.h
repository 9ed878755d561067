// Gives a file's variables, members and functions their holders, and records the flows between
// them. A member has one holder for all objects of its struct, and an array one for all elements.
#ifndef RIFFLE_STRUCTS_HOLDERS_H
#define RIFFLE_STRUCTS_HOLDERS_H

#include "structs/Findings.h"

namespace riffle {

// A value. A pointer to a struct needs no holder, because its type tells all.
struct Held {
    HolderId holder = noHolder;
    clang::QualType type;
};

class Holders {
public:
    explicit Holders(Findings &findings) : findings(findings), flows(findings.facts.flows)
    {
    }

    HolderId temporary();

    // One for the whole program.
    HolderId named(const std::string &name);

    Held of(const clang::ValueDecl *declaration);
    Held pointee(Held pointer);
    Held addressOf(Held object, clang::QualType pointerType);
    Held parameter(Held function, unsigned number, clang::QualType type);
    Held result(Held function, clang::QualType type);

    // The variadic arguments of this type. Without a function, those that any `va_arg` may find,
    // because their `va_list` was handed on or their call went through a pointer.
    Held variadic(const clang::FunctionDecl *function, clang::QualType type);
    void passVariadic(const clang::FunctionDecl *from, const clang::FunctionDecl *to,
                      clang::SourceLocation where);

    // The types may differ, and then this is a cast.
    void assign(Held from, Held to, clang::SourceLocation where, Flow::Kind kind = Flow::Copy,
                HolderId other = noHolder);

    // `to` is a new pointer into the same array as `from`.
    void sharePointee(Held from, Held to);

    // The holder of the address, even if it is a struct's.
    HolderId untyped(Held pointer, clang::SourceLocation where);

    void addFlow(Flow flow);
    void addOrigin(Origin origin);
    void addUse(Use use);

    // Whether it is a pointer, but to no struct or function, or an integer that is as wide.
    bool canHideAddress(clang::QualType type) const;

private:
    Findings &findings;
    Flows &flows;
    llvm::StringMap<HolderId> byName;
    llvm::DenseMap<const clang::Decl *, HolderId> byDeclaration;
    llvm::DenseMap<std::pair<HolderId, int>, HolderId> byPart;
    llvm::DenseSet<HolderId> functions;

    HolderId create(std::string name, bool isShared);
    HolderId part(HolderId whole, int number, bool isShared);
    void assignPointees(Held from, Held to, clang::SourceLocation where);
    void assignFunctions(Held from, Held to, clang::SourceLocation where);
    void loseTrack(Held pointer, clang::SourceLocation where);
};

} // namespace riffle

#endif
