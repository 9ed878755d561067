// However short an array is, and wherever it hides, it is kept apart from the scalars.
// RUN: for flags in -O0 '-O0 -g' -O2 '-O2 -g'; do for seed in 1 2 3; do \
// RUN:     %clang_passes $flags -mllvm -riffle-seed=$seed %s -o %t && %t || exit; done; done
// RUN: %clang_passes -mllvm -riffle-seed=1 -S -emit-llvm %s -o - | FileCheck %s
// RUN: %clang_passes -g -mllvm -riffle-seed=1 -S -emit-llvm %s -o - | FileCheck %s --check-prefixes=CHECK,EXACT
// CHECK-DAG: @named = {{.*}} section "{{.*}}buffer{{.*}}named"
// CHECK-DAG: @word = {{.*}} section "{{.*}}buffer{{.*}}word"
// CHECK-DAG: @mostly_zero = {{.*}} section "{{.*}}buffer{{.*}}mostly_zero"
// CHECK-DAG: @plain = {{[^"]*$}}

// Its padding looks like an array, to all but the debugging information.
// EXACT-DAG: @padded = {{[^"]*$}}

struct named { int id; char name[8]; } named = {1, "one"};
union word { long whole; char bytes[8]; } word;
char mostly_zero[12] = {1};
struct plain { long first, second; } plain = {1, 2};
struct padded { char small; _Alignas(8) char aligned; } padded = {1, 2};

__attribute__((noinline)) int is_below(void *volatile scalar, void *volatile buffer)
{
    return scalar < buffer;
}

int main(void)
{
    long scalar = 1;
    struct plain scalars = {1, 2};
    struct named short_name = {1, "one"};
    union word bytes = {1};

    return !(is_below(&scalar, &short_name) && is_below(&scalar, &bytes) &&
             is_below(&scalars, &short_name) && is_below(&scalars, &bytes));
}
