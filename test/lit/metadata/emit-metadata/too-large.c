// State that the metadata's fields can't describe is refused, not cut short.
// RUN: %compile -c %s -o %t.o && not %describe %t.o 2>&1 | FileCheck %s
// CHECK: the state is too large for the metadata: huge

char huge[1L << 32];
