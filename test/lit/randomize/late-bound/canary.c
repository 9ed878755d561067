// Wherever a buffer is placed, an overflow meets the canary before the return address.
// DEFINE: %{run} = for seed in $(seq 50); do place run %t $seed; done | sort -u
// RUN: %build_placed %t 1 -fstack-protector-strong -mstack-protector-guard=global %s
// RUN: %{run} | FileCheck %s --implicit-check-not=canaries
// RUN: %build_placed %t 1 %s
// RUN: %{run} | FileCheck %s --check-prefix=OFF --implicit-check-not=canaries
// CHECK: canaries 1
// OFF: canaries 0

void show(const char *label, long value);

__attribute__((used)) unsigned long __stack_chk_guard = 0x1122334455667700;

__attribute__((used)) void __stack_chk_fail(void)
{
    __builtin_trap();
}

int main(void)
{
    char one[24], other[100];
    char *volatile ends[] = {one + sizeof one, other + sizeof other};
    unsigned long top = (unsigned long)(ends[0] > ends[1] ? ends[0] : ends[1]);
    int canaries = 0;

    for (volatile long *word = (long *)((top + 7) & -8); word < (long *)__builtin_frame_address(0); word++) {
        canaries += *word == 0x1122334455667700;
    }
    show("canaries", canaries > 0);
    return 0;
}
