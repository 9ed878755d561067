// A main that is all assembly finds its arguments and its return address where it expects them.
// RUN: %clang_passes -mllvm -riffle-seed=1 -mllvm -riffle-stats %s -o %t 2>&1 | FileCheck %s
// RUN: %t one two
// CHECK: riffle-stack-base: 1 stack bases moved

__attribute__((naked)) int main(int argc, char **argv)
{
    __asm__("lea -3(%rdi), %eax\n ret");
}
