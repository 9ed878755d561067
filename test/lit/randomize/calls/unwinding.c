// The unwinder finds its way through a frame whose stack is lowered, and runs its caller's cleanup.
// RUN: %clang_passes -O2 -fexceptions -mllvm -riffle-seed=1 -mllvm -riffle-pad-every-call %s -o %t
// RUN: %t | FileCheck %s
// CHECK: cleaned up 7
#include <pthread.h>
#include <stdio.h>

static void clean_up(int *value)
{
    printf("cleaned up %d\n", *value);
}

__attribute__((weak)) void leave(void)
{
    pthread_exit(NULL);
}

int main(void)
{
    __attribute__((cleanup(clean_up))) int value = 7;
    leave();
}
