// `place pin` writes a placement's offsets into the debugging information. Until then a location is
// a wild address, and not a plausible one.
// DEFINE: %{request} = python3 -c "import struct, sys; sys.stdout.buffer.write(struct.pack('<Q16x4Q', $seed, $seed, 1 << 32, 1 << 44, 0))"
// DEFINE: %{sums} = sed -nE 's/.*DW_OP_fbreg (-[0-9]+), DW_OP_const8u (0x[0-9a-f]+), DW_OP_plus,.*/\2 \1/p'
// RUN: for level in -O0 -O2; do %build_placed %t 1 -g $level %s && for seed in 1 2 3; do \
// RUN:     %{request} | place pin %t > %t.pinned && \
// RUN:     llvm-dwarfdump --name=number --name=text %t.pinned | %{sums} | \
// RUN:     while read -r sum; do printf 'below %%x\n' $((-(sum))); done | \
// RUN:     diff - <(place run %t $seed) || exit; done || exit; done
// RUN: llvm-dwarfdump --name=number %t | FileCheck %s
// CHECK: DW_OP_constu 0x7269666660000{{[0-9a-f]+}}, DW_OP_not, DW_OP_plus

void show(const char *label, long value);

int main(void)
{
    struct { long value; } number;
    char text[40];
    long frame = (long)__builtin_frame_address(0);
    show("below", frame - (long)&number);
    show("below", frame - (long)text);
    return 0;
}
