// A variable that `#pragma clang section` places is left alone, and counted, like any in a section.
// RUN: %clang_passes -mllvm -riffle-seed=1 -mllvm -riffle-padding=absolute:64:64 -mllvm -riffle-stats -c %s -o %t.o 2>%t.stats
// RUN: llvm-size -A %t.o | cat - %t.stats | FileCheck %s
// CHECK: {{^}}table 16
// CHECK: riffle-globals: 1 objects left alone

#pragma clang section data = "table"
long row[2] = {1, 2};
