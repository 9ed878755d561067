// A randomized struct is too large for registers, in which Clang would take its members in order.
// RUN: STRUCTS=padding=absolute:0:0 %build_structs %t -S -emit-llvm %s
// RUN: FileCheck %s < %t
// CHECK: define {{.*}} @identity(ptr {{.*}}sret({{.*}}, ptr {{.*}}byval(

struct pair { float weight; int count; };

struct pair identity(struct pair pair)
{
    return pair;
}
