// Two variables that a move could not tell apart are refused: here, of a file that is linked twice.
// RUN: %compile -c %s -o %t.o && llvm-link %t.o %t.o | not %describe 2>&1 | FileCheck %s
// CHECK: 'counter{{.*}}' and 'counter{{.*}}' have the same stable ID; rename one

static int counter __attribute__((used));
