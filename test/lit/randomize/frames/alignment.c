// Each local keeps its alignment, whatever padding comes before it.
// RUN: for seed in 1 2 3; do %clang_passes -mllvm -riffle-seed=$seed \
// RUN:     -mllvm -riffle-padding=absolute:1:7 %s -o %t && %t || exit; done
#include <assert.h>
#include <stdint.h>

int main(void)
{
    char byte, text[3];
    long word;
    long double wide;
    _Alignas(256) char line[5];

    assert((uintptr_t)&word % 8 == 0 && (uintptr_t)&wide % 16 == 0 && (uintptr_t)line % 256 == 0);
}
