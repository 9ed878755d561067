#ifndef RIFFLE_METADATA_ADDRESS_HOLDERS_H
#define RIFFLE_METADATA_ADDRESS_HOLDERS_H

#include "clang/AST/DeclBase.h"

namespace riffle {

// Tags a function or variable with each integer in which it is seen to store an address.
void noteAddressHolders(clang::Decl &declaration);

} // namespace riffle

#endif
