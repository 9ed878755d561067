// How addresses travel through a program. The Clang plugin writes down each declaration's flows,
// and the metadata pass joins them at the link, to learn which state can come to hold an address.
//
// Flows run between *holders*: a variable, a member (of all structs of its type at once), what one
// line allocates, a parameter, a result, or a temporary. An array is one holder.
#ifndef RIFFLE_SUPPORT_FLOWS_H
#define RIFFLE_SUPPORT_FLOWS_H

#include "llvm/ADT/Twine.h"
#include "llvm/Support/Path.h"

#include <string>

namespace riffle {

// A declaration's tag is this, its file and line, and then a line for each flow: the kind, `to`,
// `from` and perhaps `other`, with tabs between.
inline constexpr llvm::StringLiteral flowsTag = "riffle.flows ";

enum class Flow : char {
    Address = '&',    // to = &from
    Copy = '=',       // to = from
    Offset = '+',     // to = from + something, which may leave the object
    Difference = '-', // to = from - other: an offset, unless `other` is an address too
    Encoding = '^',   // to = from, hashed, shifted or masked by a key
    Load = '<',       // to = *from
    Store = '>',      // *to = from
    Message = '!',    // `to` is part of a message, so what is read there came from outside
};

// Stands for whatever a pointer can point to that is not a holder: a struct, a function, a string.
inline constexpr llvm::StringLiteral anyObject = "(object)";
inline constexpr llvm::StringLiteral bulkHolder = "(bulk)";

// `file` is empty if the name is the same in every file.
inline std::string symbolHolder(llvm::StringRef file, llvm::StringRef name)
{
    return (llvm::sys::path::filename(file) + ":" + name).str();
}

inline std::string memberHolder(llvm::StringRef file, unsigned line, llvm::StringRef name)
{
    return (llvm::sys::path::filename(file) + ":" + llvm::Twine(line) + "." + name).str();
}

// `place` is a file and a line.
inline std::string allocationHolder(llvm::StringRef place)
{
    return ("@" + llvm::sys::path::filename(place)).str();
}

} // namespace riffle

#endif
