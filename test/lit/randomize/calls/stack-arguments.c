// Arguments that travel on the stack arrive whole, and the stack stays aligned, at each padding.
// RUN: %clang_passes -O2 -mllvm -riffle-seed=1 -mllvm -riffle-pad-every-call %s -o %t && %t
#include <assert.h>
#include <stdint.h>

struct triple {
    long first, second, third;
};

__attribute__((weak)) void check(int, int, int, int, int, int, long seventh, struct triple copy)
{
    assert(seventh == copy.first && copy.third == 3);
    assert((uintptr_t)__builtin_frame_address(0) % 16 == 0);
}

int main(void)
{
#pragma nounroll
    for (long round = 0; round < 16; round++) {
        check(0, 0, 0, 0, 0, 0, round, (struct triple){round, 2, 3});
    }
}
