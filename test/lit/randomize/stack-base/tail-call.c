// The base stays moved when main ends in a tail call, even one that must be.
// RUN: %seeds '%clang_passes -O2 -DTAIL= -mllvm -riffle-seed=$SEED -mllvm -riffle-without=calls,frames %s -o %t; %t'
// RUN: %seeds '%clang_passes -O2 -DTAIL="[[clang::musttail]]" -mllvm -riffle-seed=$SEED -mllvm -riffle-without=calls,frames %s -o %t; %t'
#include <stdio.h>

static __attribute__((noinline)) int show_depth(int argc, char **argv)
{
    return printf("%td\n", (char *)argv - (char *)__builtin_frame_address(0)) < argc;
}

int main(int argc, char **argv)
{
    TAIL return show_depth(argc, argv);
}
