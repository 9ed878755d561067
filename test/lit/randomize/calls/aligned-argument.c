// An argument that is aligned beyond the stack's 16 bytes arrives whole.
// RUN: %clang_passes -O2 -mllvm -riffle-seed=1 -mllvm -riffle-pad-every-call %s -o %t
// RUN: %t | FileCheck %s
// RUN: %clang_passes -O2 -mllvm -riffle-seed=2 -mllvm -riffle-pad-every-call %s -o %t
// RUN: %t | FileCheck %s
// CHECK: sum: 120
#include <stdarg.h>
#include <stdio.h>

enum { ROUNDS = 16 };

struct __attribute__((aligned(32))) wide {
    long words[4];
};

static __attribute__((noinline)) long first_word(int count, ...)
{
    va_list arguments;
    va_start(arguments, count);
    struct wide given = va_arg(arguments, struct wide);
    va_end(arguments);
    return given.words[0];
}

int main(void)
{
    long sum = 0;
    for (long round = 0; round < ROUNDS; round++) {
        sum += first_word(1, (struct wide){{round, -1, -1, -1}});
    }
    printf("sum: %ld\n", sum);
}
