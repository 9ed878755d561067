// The policy's padding lies between two locals.
// RUN: %clang_passes -mllvm -riffle-seed=1 -mllvm -riffle-padding=absolute:4000:4000 %s -o %t
// RUN: %t | FileCheck %s
// CHECK: apart: 4016
#include <stdio.h>
#include <stdlib.h>

int main(void)
{
    char one[16], other[16];
    printf("apart: %ld\n", labs((long)one - (long)other));
}
