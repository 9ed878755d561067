// A member keeps its alignment, and so does its struct, in an array too.
// RUN: for seed in 1 2 3; do SEED=$seed %build_structs %t %s | FileCheck %s && %t || exit; done
// CHECK: "mixed": {{.*}}"randomized"
#include <assert.h>
#include <stdint.h>

struct mixed {
    char byte;
    long double wide;
    _Alignas(64) char line;
    short half;
} two[2];

int main(void)
{
    assert((uintptr_t)&two[1].wide % 16 == 0 && (uintptr_t)&two[1].line % 64 == 0);
    assert((uintptr_t)&two[1].half % 2 == 0 && _Alignof(struct mixed) == 64);
}
