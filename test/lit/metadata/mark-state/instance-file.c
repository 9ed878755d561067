// A file that a side file gives to one instance keeps to the plain heap.
// RUN: printf 'version 1\nfile *instance-file.c instance\n' > %t.state
// RUN: %front %s | %mark -riffle-side-file=%t.state | FileCheck %s --implicit-check-not=@migrate_
// RUN: %front %s | %mark | FileCheck %s --check-prefix=STATE
// CHECK: call {{.*}} @malloc(
// CHECK: call void @free(
// STATE: call {{.*}} @migrate_malloc(
// STATE: call void @migrate_free(
#include <stdlib.h>

void churn(void)
{
    free(malloc(sizeof(long)));
}
