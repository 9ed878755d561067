// An array whose length varies is typed by its element.
// RUN: %heap_types -S -emit-llvm %s -o - | FileCheck %s
#include <stdlib.h>

struct node { struct node *next; };

// CHECK: call {{.*}} @malloc({{.*}} !heapallocsite [[TYPE:![0-9]+]]
// CHECK: [[TYPE]] = {{.*}}name: "node"
void *make(int rows, int columns)
{
    struct node(*grid)[columns] = malloc(rows * sizeof *grid);
    return grid;
}
