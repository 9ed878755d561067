// Room after a struct is accepted if the struct declares it, as [] or as [0].
// RUN: %heap_types -S -emit-llvm %s -o - | FileCheck %s
#include <stdlib.h>

struct text { long length; char bytes[]; } *text;
struct older { long length; char bytes[0]; } *older;

// CHECK: call {{.*}} @malloc({{.*}} !heapallocsite [[TEXT:![0-9]+]]
// CHECK: call {{.*}} @malloc({{.*}} !heapallocsite [[OLDER:![0-9]+]]
// CHECK-DAG: [[TEXT]] = {{.*}}name: "text"
// CHECK-DAG: [[OLDER]] = {{.*}}name: "older"
void make(size_t length)
{
    text = malloc(sizeof *text + length);
    older = malloc(sizeof *older + length);
}
