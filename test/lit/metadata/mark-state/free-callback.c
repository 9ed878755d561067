// A pointer to free becomes one to the typed heap's, which has to see each object go.
// RUN: %front %s | %mark | FileCheck %s
// CHECK: @release = {{.*}} ptr @migrate_free
#include <stdlib.h>

void (*release)(void *) = free;
