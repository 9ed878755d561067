// Loading the plugin changes nothing until a seed is given.
// RUN: clang -O2 -c %s -o %t.plain
// RUN: %clang_passes -O2 -c %s -o %t.loaded
// RUN: cmp %t.plain %t.loaded
// RUN: %clang_passes -O2 -mllvm -riffle-seed=1 -c %s -o %t.seeded
// RUN: not cmp %t.plain %t.seeded | grep differ

int next(int value)
{
    return value + 1;
}
