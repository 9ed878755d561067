// C++ keeps C's layouts, so a struct that a C++ file defines too is pinned, with all that it holds.
// RUN: %clang_plugin -Xclang -plugin -Xclang riffle-scan -c %s -o %t.c.facts
// RUN: %clang_plugin -Xclang -plugin -Xclang riffle-scan -c -xc++ %s -o %t.cxx.facts
// RUN: cat %t.c.facts %t.cxx.facts >%t.facts
// RUN: %clang_plugin -fplugin-arg-structs-facts=%t.facts -fplugin-arg-structs-report=- \
// RUN:     -fsyntax-only %s | FileCheck %s

// CHECK-LABEL: "alone": {
// CHECK: "outcome": "randomized"
#ifndef __cplusplus
struct alone { long first, second; };
#else
struct alone;
template <typename Item> struct box { Item item; struct { Item other; }; };
extern "C" {
#endif

// CHECK-LABEL: "tagged": {
// CHECK: "outcome": "pinned"
// CHECK-NEXT: "reason": "C++ code sees its members
struct tagged { int first; char second; };

// CHECK-LABEL: "unnamed": {
// CHECK: "outcome": "pinned"
typedef struct { short third; long fourth; } unnamed;

#ifdef __cplusplus
}
#endif
