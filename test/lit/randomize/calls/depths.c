// The depth of a callee's frame depends on the call site and on the seed. In a loop it cycles
// through N values, and no stack is lost.
// RUN: %seeds '%clang_passes -O2 -mllvm -riffle-seed=$SEED -mllvm -riffle-without=frames -mllvm -riffle-call-cycle=4 %s -o %t; %t' | FileCheck %s
// RUN: %clang_passes -O2 -mllvm -riffle-seed=1 -mllvm -riffle-without=calls %s -o %t
// RUN: %t | FileCheck %s --check-prefix=OFF
// CHECK: sites differ: 1
// CHECK: period: 4
// OFF: sites differ: 0
// OFF: period: 1
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { ROUNDS = 1000 };

static __attribute__((noinline)) intptr_t depth(void)
{
    char buffer[32];
    char *volatile address = buffer;
    return (intptr_t)address;
}

int main(void)
{
    static intptr_t depths[ROUNDS];
    intptr_t first = depth(), second = depth(), third = depth();
    int period = 1;

#pragma nounroll
    for (int i = 0; i < ROUNDS; i++) {
        depths[i] = depth();
    }
    while (memcmp(depths, depths + period, (ROUNDS - period) * sizeof *depths) != 0) {
        period++;
    }
    printf("sites differ: %d\n", first != second || first != third);
    printf("period: %d\n", period);
    printf("%ld %ld %ld\n", second - first, third - first, depths[1] - depths[0]);
}
