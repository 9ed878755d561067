// An allocation is typed when its wrapper is called by another name.
// RUN: %front %s | %mark | FileCheck %s
#include <riffle/annotations.h>
#include <stdlib.h>

RIFFLE_ALLOCATOR void *allocate(size_t size)
{
    return malloc(size);
}

RIFFLE_ALLOCATOR void *other_name(size_t size) __attribute__((alias("allocate")));

// CHECK: [[MEMORY:%.*]] = call ptr @other_name(
// CHECK-NEXT: call void @migrate_set_type(ptr [[MEMORY]],
char **make(void)
{
    return other_name(8);
}
