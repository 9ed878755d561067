// An allocation that the Clang plugin has not typed is refused, by its line.
// RUN: clang -g -S -emit-llvm %s -o - | not %mark 2>&1 | FileCheck %s
#include <stdlib.h>

long *make(void)
{
    // CHECK: no-plugin.c:[[@LINE+1]]: this malloc has no type: load the riffle_heap_types plugin
    return malloc(sizeof(long));
}
