// A class is a buffer by the arrays in its objects and its bases, not by those that it refers to.
// RUN: %clang_passes -O1 -g -mllvm -riffle-seed=1 -S -emit-llvm %s -o - | FileCheck %s

struct Base {
    char text[4];
};
struct Derived : Base {
    int length;
};
struct Referring {
    static Referring instance;
    static char shared[64];
    Referring &&moved = static_cast<Referring &&>(instance);
    Base Referring::*member = nullptr;
};
// Its members are described only where its constructor is defined.
struct Elsewhere {
    Elsewhere();
    char text[64];
};

// CHECK-DAG: @derived = {{.*}}section ".bss.riffle.buffer.derived"
Derived derived;
// CHECK-DAG: @elsewhere = {{.*}}section ".bss.riffle.buffer.elsewhere"
Elsewhere elsewhere;
// CHECK-DAG: @referring = {{[^"]*$}}
Referring referring;
