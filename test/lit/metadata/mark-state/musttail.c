// Wrappers may pass an allocation on by musttail calls, which stay so unless they call malloc.
// RUN: %front %s | %mark | FileCheck %s
#include <riffle/annotations.h>
#include <stdlib.h>

// CHECK: call ptr @migrate_malloc(
RIFFLE_ALLOCATOR void *inner(size_t size)
{
    __attribute__((musttail)) return malloc(size);
}

// CHECK: musttail call ptr @inner(
// CHECK-NEXT: ret ptr
RIFFLE_ALLOCATOR void *outer(size_t size)
{
    __attribute__((musttail)) return inner(size);
}
