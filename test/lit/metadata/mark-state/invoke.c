// An allocation is typed even where its call may throw.
// RUN: %front -fexceptions -fno-builtin %s | %mark | FileCheck %s
#include <riffle/annotations.h>

void *malloc(unsigned long size);
RIFFLE_ALLOCATOR void *allocate(long size);
void clean_up(int *guard);

char **one, **other;

// CHECK: @migrate_malloc(
// CHECK: [[MEMORY:%.*]] = invoke ptr @allocate(
// CHECK: call void @migrate_set_type(ptr [[MEMORY]],
void make(void)
{
    __attribute__((cleanup(clean_up))) int guard;
    one = malloc(8);
    other = allocate(8);
}
