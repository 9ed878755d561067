// No type-based alias information is made, since it takes members to be in order of their offsets.
// RUN: %build_structs %t -O2 -S -emit-llvm %s
// RUN: FileCheck %s --implicit-check-not=!tbaa < %t
// RUN: clang -O2 -S -emit-llvm %s -o - | FileCheck %s --check-prefix=ORDINARY
// CHECK: load i64
// ORDINARY: load i64{{.*}} !tbaa

struct pair { int first; long second; };

long second_of(struct pair *pair)
{
    return pair->second;
}
