// The canary lies above every local and below the return address, in each kind of frame.
// DEFINE: %{cc} = %clang_passes -mstack-protector-guard=global %s -o %t
// RUN: for seed in 1 2; do for level in -O0 -O2; do \
// RUN:     %{cc} $level -fstack-protector-strong -mllvm -riffle-seed=$seed && %t | FileCheck %s || exit; done; done
// RUN: %{cc} -O2 -fno-stack-protector -mllvm -riffle-seed=1 && %t | FileCheck %s --check-prefix=OFF
// CHECK-COUNT-4: guarded: 1
// OFF-COUNT-4: guarded: 0
#include <stdint.h>
#include <stdio.h>

uintptr_t __stack_chk_guard = 0x1122334455667700;

__attribute__((weak)) void look(void *frame, void *one_end, void *other_end)
{
    uintptr_t top = (uintptr_t)(one_end > other_end ? one_end : other_end);
    int canaries = 0;
    for (uintptr_t *word = (uintptr_t *)((top + 7) & -8); (void *)word < frame; word++) {
        canaries += *word == __stack_chk_guard;
    }
    printf("guarded: %d\n", canaries > 0);
}

#define FRAME(name, one, other)                                                                    \
    __attribute__((weak)) void name(int size)                                                      \
    {                                                                                              \
        one;                                                                                       \
        other;                                                                                     \
        look(__builtin_frame_address(0), &a + 1, &b + 1);                                          \
    }

FRAME(buffers, char a[24], char b[100])
FRAME(scalars, long a, int b)
FRAME(realigned, _Alignas(64) char a[64], long b)
FRAME(growing, char a[size], long b)

// Runs a frame on a part of the stack that holds no canary of an earlier one.
__attribute__((weak, no_stack_protector)) void on_fresh_stack(void (*frame)(int), int pages)
{
    char *volatile gap = __builtin_alloca(pages * 4096);
    frame(40);
}

int main(void)
{
    on_fresh_stack(buffers, 4);
    on_fresh_stack(scalars, 8);
    on_fresh_stack(realigned, 12);
    on_fresh_stack(growing, 16);
}
