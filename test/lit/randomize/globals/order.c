// Variables and constants change places, padding follows each, and buffers come after the rest.
// RUN: %seeds '%clang_passes -mllvm -riffle-seed=$SEED -c %s -o %t.o; llvm-nm -n %t.o | grep count_'
// RUN: %seeds '%clang_passes -mllvm -riffle-seed=$SEED -c %s -o %t.o; llvm-nm -n %t.o | grep limit_'
// RUN: not %seeds '%clang_passes -mllvm -riffle-seed=$SEED -mllvm -riffle-without=globals -c %s -o %t.o; llvm-nm -n %t.o | grep -v main' 2>&1 | FileCheck %s --check-prefix=SAME
// SAME: three seeds gave one result

// RUN: %clang_passes -mllvm -riffle-seed=1 -mllvm -riffle-padding=relative:100:100 %s -o %t
// RUN: %t
// RUN: llvm-nm -nS %t | FileCheck %s --implicit-check-not=count_
// CHECK-COUNT-4: 0000000000000010 D count_
// CHECK: 0000000000000040 D buffer

long count_a = 1, count_b = 2;
char buffer[32] = "text";
long count_c = 3, count_d = 4;
const long limit_a = 5, limit_b = 6, limit_c = 7, limit_d = 8;

int main(void)
{
    return count_a + count_d != limit_a || buffer[3] != 't';
}
