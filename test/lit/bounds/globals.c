// A global that might be overrun gets a gap on each side, in its own section, and a row.
// RUN: %clang_bounds -O2 -S %s -o - | FileCheck %s
// RUN: %clang_bounds -O2 -S %s -o - | FileCheck %s --check-prefix=LEFT

// CHECK: .section .data.bounded.table,"aw"
// CHECK-NEXT: .p2align 6
// CHECK: .zero 256
// CHECK: {{^}}table:
// CHECK: .size table, 13
// CHECK: .zero 307
// CHECK: .section .riffle.globals,"ao"
// CHECK: .long 13
// CHECK-NEXT: .short 256
// CHECK-NEXT: .short 307
char table[13] = "table";

// LEFT-NOT: .bounded.{{scalar|listed|own|fixed}}
int scalar;
__attribute__((section("list"))) char listed[13];
_Thread_local char own[13];
static volatile char fixed[13];

int read_fixed(void)
{
    return fixed[12];
}
