// The debugging information says where each local has gone, with and without optimization.
// DEFINE: %{sums} = sed -nE 's/.*DW_OP_fbreg (-[0-9]+)(, DW_OP_plus_uconst (0x[0-9a-f]+))?\)/\3 \1/p'
// RUN: for level in -O0 -O2; do \
// RUN:     %clang_passes $level -g -mllvm -riffle-seed=1 %s -o %t && %t > %t.real && \
// RUN:     llvm-dwarfdump --name=number --name=text %t | %{sums} | \
// RUN:     while read -r sum; do echo $((sum)); done | diff %t.real - || exit; done
#include <stdio.h>

int main(void)
{
    long number;
    char text[40];
    long frame = (long)__builtin_frame_address(0);
    printf("%ld\n%ld\n", (long)&number - frame, (long)text - frame);
}
