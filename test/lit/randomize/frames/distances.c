// In a running program, the distances between locals depend on the seed, and every scalar lies
// below every buffer.
// RUN: %seeds '%clang_passes -O2 -g -mllvm -riffle-seed=$SEED %s -o %t; %t'
// RUN: %seeds '%clang_passes -O0 -mllvm -riffle-seed=$SEED %s -o %t; %t'
// RUN: not %seeds '%clang_passes -O2 -mllvm -riffle-seed=$SEED -mllvm -riffle-without=frames %s -o %t; %t anywhere' 2>&1 | FileCheck %s --check-prefix=SAME
// SAME: three seeds gave one result
#include <stdint.h>
#include <stdio.h>

// With an argument, the scalars may lie anywhere.
int main(int argc, char **argv)
{
    long first = 1, second = 2, third = 3;
    char name[40] = "name", path[100] = "path";
    void *volatile locals[] = {&first, &second, &third, name, path};

    for (int i = 1; i < 5; i++) {
        printf("%ld\n", (intptr_t)locals[i] - (intptr_t)locals[0]);
    }
    for (int scalar = 0; scalar < 3 && argc == 1; scalar++) {
        if (locals[scalar] > locals[3] || locals[scalar] > locals[4]) {
            return 1;
        }
    }
    return first + second != third || name[0] != 'n' || path[0] != 'p';
}
