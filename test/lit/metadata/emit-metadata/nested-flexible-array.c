// A struct with a flexible array is refused as a member, where nothing tells the array's length.
// RUN: %compile -w -c %s -o %t.o && not %describe %t.o 2>&1 | FileCheck %s
// CHECK: can't migrate 'outer.list': a struct with a flexible array can't be a member of another

struct list { long count; char *names[]; };
struct { int kind; struct list list; } outer;
