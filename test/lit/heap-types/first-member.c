// Memory that is sized for a struct has that type, though a pointer to its first member takes it.
// RUN: %heap_types -S -emit-llvm %s -o - | FileCheck %s
#include <stdlib.h>

struct base { int kind; };
struct derived { struct base base; char *name; };

// CHECK: call {{.*}} @malloc({{.*}} !heapallocsite [[TYPE:![0-9]+]]
// CHECK: [[TYPE]] = {{.*}}name: "derived"
struct base *make(void)
{
    return malloc(sizeof(struct derived));
}
