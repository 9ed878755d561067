// Indexing from one member to the next, and offsetof by way of a null pointer, pin a struct.
// RUN: %build_structs %t %s | FileCheck %s && %t
// CHECK-DAG: "point": {{.*}}"pinned"{{.*}}indexed like an array
// CHECK-DAG: "record": {{.*}}"pinned"{{.*}}computes with a member's offset

struct point { int x, y, z; } point = {1, 2, 3};
struct record { int key, value; };

int main(void)
{
    return (&point.x)[2] != 3 || (long)&((struct record *)0)->value != 4;
}
