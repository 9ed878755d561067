// An allocation takes the type of the pointer that it goes to, through parentheses and choices.
// RUN: %heap_types -S -emit-llvm %s -o - | FileCheck %s
#include <stdlib.h>

struct node { struct node *next; };

// CHECK: call {{.*}} @malloc({{.*}} !heapallocsite [[NODE:![0-9]+]]
// CHECK: call {{.*}} @calloc({{.*}} !heapallocsite [[NODE]]
// CHECK: [[NODE]] = {{.*}}name: "node"
struct node *make(size_t size, int is_zeroed)
{
    return !is_zeroed ? (malloc(size)) : calloc(1, size);
}
