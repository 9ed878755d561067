// A struct that two files lay out differently is refused.
// RUN: %compile -DNAME=one -c %s -o %t.one && %compile -DNAME=other -fpack-struct -c %s -o %t.other
// RUN: llvm-link %t.one %t.other | not %describe 2>&1 | FileCheck %s
// CHECK: can't migrate 'entry': two files lay it out differently

struct entry { char kind; char *name; } NAME;
