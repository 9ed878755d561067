#ifndef RIFFLE_HEAP_TYPES_FLOW_FINDER_H
#define RIFFLE_HEAP_TYPES_FLOW_FINDER_H

#include "clang/AST/Decl.h"

namespace riffle {

// Tags a function or a variable with its flows. Its allocations must have been typed.
void noteFlows(clang::Decl &declaration);

} // namespace riffle

#endif
