// Two files may share a struct that each declares for itself.
// RUN: %clang_plugin -Xclang -plugin -Xclang riffle-scan -c %s -o %t.one
// RUN: %clang_plugin -Xclang -plugin -Xclang riffle-scan -c -DOTHER %s -o - | cat %t.one - > %t.facts
// DEFINE: %{cc} = %clang_plugin -fplugin-arg-structs-facts=%t.facts -fplugin-arg-structs-report=%t.json
// RUN: for seed in 1 2 3; do %{cc} -fplugin-arg-structs-seed=$seed -DOTHER -c %s -o %t.o && \
// RUN:     %{cc} -fplugin-arg-structs-seed=$seed %s %t.o -o %t && %t || exit; done
// RUN: FileCheck %s < %t.json
// CHECK: "reason": "it may be the vector of another file (redeclared.c:
// CHECK: "pinned_members": 2
#ifdef OTHER
typedef struct { int x, y, z; } point;
struct shape { long kind; int sides; int area; long colour; };
point origin = {1, 2, 3};
struct shape square = {4, 5, 6, 7};
#else
typedef struct { int x, y, z; } vector;
struct shape { long kind; int sides; };
extern vector origin;
extern struct shape square;

int main(void)
{
    return origin.y != 2 || origin.z != 3 || square.kind != 4 || square.sides != 5;
}
#endif
