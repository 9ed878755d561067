// Entries are still shifted under -fsanitize=kcfi, whose own check would read the code before them.
// With no option at all, a placed link puts its tables in that check's place.
// RUN: sh %S/Inputs/build.sh %t '' -fsanitize=kcfi %s
// RUN: llvm-objdump -dr --no-show-raw-insn %t | FileCheck %s --implicit-check-not='-0x4(%r' \
// RUN:     --implicit-check-not=__cfi_callee
// RUN: for seed in $(seq 10); do place run %t $seed; done | sort -u | wc -l | FileCheck %s --check-prefix=DISTANCES
// CHECK: R_X86_64_PC32 .data.rel.ro.riffle.targets.1
// DISTANCES: {{^(9|10)$}}

long callee(void)
{
    long here;
    __asm__ volatile("lea (%%rip), %0" : "=r"(here));
    return here;
}

long (*volatile pointer)(void) = callee;

int test(void)
{
    show("from the pointer to the body", pointer() - (long)pointer);
    return 0;
}
