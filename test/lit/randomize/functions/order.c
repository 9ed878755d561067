// Functions change places in the machine code, and what lies between them is traps.
// RUN: %seeds '%clang_passes -O1 -mllvm -riffle-seed=$SEED -mllvm -riffle-without=shift -c %s -o %t.o; llvm-nm -nj %t.o'
// RUN: not %seeds '%clang_passes -O1 -mllvm -riffle-seed=$SEED -mllvm -riffle-without=functions -c %s -o %t.o; llvm-nm -nj %t.o' 2>&1 | FileCheck %s --check-prefix=SAME
// SAME: three seeds gave one result

// RUN: %clang_passes -O1 -mllvm -riffle-seed=1 -mllvm -riffle-without=shift -mllvm -riffle-stats \
// RUN:     -mllvm -riffle-padding=absolute:64:64 -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=STATS
// RUN: llvm-objdump -d %t.o | FileCheck %s
// STATS: riffle-functions: 5 functions permuted
// STATS: riffle-functions: 320 bytes of padding
// CHECK-COUNT-64: int3
// CHECK-EMPTY:
// CHECK-NEXT: 0000000000000040 <

#define FUNCTION(name, factor)                                                                     \
    int name(int value)                                                                            \
    {                                                                                              \
        return value * (factor);                                                                   \
    }

FUNCTION(alpha, 3)
FUNCTION(beta, 5)
FUNCTION(gamma_, 7)
FUNCTION(delta, 11)
FUNCTION(epsilon, 13)
