// What a struct's own declaration, or an assertion about it, says about its layout.
#ifndef RIFFLE_STRUCTS_DECLARATIONS_H
#define RIFFLE_STRUCTS_DECLARATIONS_H

#include "structs/Findings.h"

namespace riffle {

void scanDefinition(Findings &findings, const clang::RecordDecl *record);
void scanAssertion(Findings &findings, const clang::StaticAssertDecl *assertion);

} // namespace riffle

#endif
