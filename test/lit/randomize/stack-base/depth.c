// The distance from the process's arguments to a callee's frame depends on the seed.
// RUN: %seeds '%clang_passes -O2 -mllvm -riffle-seed=$SEED -mllvm -riffle-without=calls,frames %s -o %t; %t'
// RUN: not %seeds '%clang_passes -O2 -mllvm -riffle-seed=$SEED -mllvm -riffle-without=calls,frames,stack-base %s -o %t; %t' 2>&1 | FileCheck %s --check-prefix=SAME
// SAME: three seeds gave one result
#include <stdio.h>

static __attribute__((noinline)) void show_depth(char **arguments)
{
    printf("%td\n", (char *)arguments - (char *)__builtin_frame_address(0));
}

int main(int argc, char **argv)
{
    show_depth(argv);
    return argc - 1;
}
