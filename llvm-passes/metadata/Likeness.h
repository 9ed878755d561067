// What an update compares, to tell whether two versions mean the same by a type. A move needs none
// of it. Nothing here depends on a file's name or on a line's number.
#ifndef RIFFLE_METADATA_LIKENESS_H
#define RIFFLE_METADATA_LIKENESS_H

#include "DebugTypes.h"

#include <string>

namespace riffle {

// The PLAIN_VALUE of a type that is copied as bytes.
uint32_t plainValueOf(const BareType &type);

// Zero unless it is an array. Arrays that differ in no length but the outermost have one form.
uint16_t formOf(const BareType &type);

// A struct's tag, or else its typedef.
llvm::StringRef tagOf(const BareType &type);

// What a pointer is declared to point to: a struct's tag, a word for any other type, "" for void.
std::string pointeeOf(const BareType &pointer);

// A digest of every name, place and width in a type, or in one member.
uint32_t layoutDigestOf(const BareType &type);
uint32_t layoutDigestOf(const llvm::DIDerivedType &member);

// What a pointer, or each of an array of them, points to. Nothing for void, or for no pointer.
std::optional<BareType> targetOf(const llvm::DIType *pointer);

} // namespace riffle

#endif
