// Bitcode is left for the link to bound, and an object's native code is bounded once.
// RUN: %clang_bounds -O2 -flto -S %s -o - | FileCheck %s --check-prefix=UNTOUCHED
// RUN: %clang_bounds -O2 -flto -ffat-lto-objects -c %s -o %t.o
// RUN: llvm-objcopy --dump-section .llvm.lto=%t.bc %t.o
// RUN: llvm-dis %t.bc -o - | FileCheck %s --check-prefix=UNTOUCHED
// RUN: llvm-readelf --symbols %t.o | FileCheck %s
// RUN: %clang_bounds -O2 -S -emit-llvm %s -o - | %bound -disable-output 2>&1 | FileCheck %s --check-prefix=UNTOUCHED

// UNTOUCHED-NOT: {{asm sideeffect|[0-9] (locals|globals) bounded}}
// CHECK: WEAK HIDDEN {{.*}} __locals_elsewhere
char table[13];

int indexed(int index)
{
    volatile char buffer[13];
    return buffer[index];
}
