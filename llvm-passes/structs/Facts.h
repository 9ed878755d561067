// What a scan learns about one file's structs. A layout must be the same in every file, so layouts
// are chosen only from the facts of all files together: their scans, one after another.
#ifndef RIFFLE_STRUCTS_FACTS_H
#define RIFFLE_STRUCTS_FACTS_H

#include "structs/Flows.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace clang {
class ASTContext;
class FieldDecl;
class RecordDecl;
} // namespace clang

namespace riffle {

struct Member {
    std::string name;
    std::string type; // of an array's elements; a record's tag, or else a scalar's name in quotes
    uint64_t count;   // of an array's elements, or of a bit-field's bits
    uint64_t offset;  // in bytes, where C puts it
    bool isBitField;
    bool staysLast;
    bool isSelected;    // a tag beside its union says when it is the live member
    std::string target; // the struct that it points to, through any number of pointers
};

struct Definition {
    std::string tag;
    std::string file;
    uint64_t line;
    uint64_t size; // in bytes, as C lays it out
    uint64_t alignment;
    bool isUnion;
    bool hasTag; // of its own, rather than from a typedef or its members
    std::vector<Member> members;
};

// Something that the source does with a struct, and that may rely on its layout.
struct Reliance {
    enum Kind : uint8_t {
        Declared,  // the layout is part of a format or an interface; `detail` says how we know
        Detected,  // the code assumes the layout; `detail` says how
        Cast,      // `detail` is the other type
        ToBytes,   // a pointer to it becomes a pointer to char
        ToVoid,    // a pointer to it becomes a void pointer or an integer
        FromVoid,  // the reverse
        Backwards, // code steps back from it by bytes, perhaps into a struct around it
        Overlay,   // the address of a pointer, which may be anything's member, becomes its own
        Opening,   // its first `bytes` are used without its type; `detail` says so
        Untyped,   // `bytes` are filled or copied through a void pointer, so there is no `tag`
    };

    Kind kind;
    std::string tag;
    std::string detail;
    std::string place;
    uint64_t bytes = 0;
};

struct Facts {
    std::vector<Definition> definitions;
    std::vector<Reliance> reliances;
    Flows flows;
};

// Those that start at the address of the whole.
llvm::ArrayRef<Member> openingMembers(const Definition &definition);

// A struct's name in every file: its tag, or else its typedef, or else its members' names.
std::string tagOf(const clang::RecordDecl *record);

// Whether the member is an array that may run past the end of the struct, or ends with one.
bool staysLast(const clang::FieldDecl *field);

Facts scanFacts(clang::ASTContext &context);

// A line of JSON for each scan.
void writeFacts(const Facts &facts, llvm::raw_ostream &output);
llvm::Expected<Facts> readFacts(llvm::StringRef path);

} // namespace riffle

#endif
