// Runs beside compilation, and gives Clang the layouts of the structs that the verdicts let move.
#ifndef RIFFLE_STRUCTS_LAYOUT_CONSUMER_H
#define RIFFLE_STRUCTS_LAYOUT_CONSUMER_H

#include "structs/Layout.h"
#include "structs/Pins.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/Basic/Diagnostic.h"

namespace riffle {

std::unique_ptr<clang::ASTConsumer> makeLayoutConsumer(Verdicts verdicts, LayoutSettings settings);

void reportError(clang::DiagnosticsEngine &diagnostics, clang::SourceLocation where,
                 const llvm::Twine &message);

} // namespace riffle

#endif
