// A variable that gets a spare byte stays in its address space.
// RUN: %compile -c %s -o %t.o && %describe %t.o | FileCheck %s
// CHECK: @per_cpu = {{.*}}addrspace(256) global <{ i64, i8 }>

__seg_gs long per_cpu;
__seg_gs long *pointer = &per_cpu;
