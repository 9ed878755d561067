// A file without full debugging information is refused, since its state would have no types.
// RUN: %front -g0 %s | not %mark 2>&1 | FileCheck %s
// RUN: %front -gline-tables-only %s | not %mark 2>&1 | FileCheck %s
// CHECK: no-types.c: the metadata pass needs types: compile with -g

int counter;
