// The base moves when main is another name for a function.
// RUN: %seeds '%clang_passes -mllvm -riffle-seed=$SEED -mllvm -riffle-without=calls,frames %s -o %t; %t'
#include <stdio.h>

int start(int argc, char **argv)
{
    return printf("%td\n", (char *)argv - (char *)__builtin_frame_address(0)) < argc;
}

int main(int argc, char **argv) __attribute__((alias("start")));
