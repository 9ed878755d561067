// One file gives other offsets at each placement, and C's own if the struct is pinned.
// RUN: %build_late %t %s
// RUN: %seeds 'place run %t $SEED'
// RUN: place structs %t 1 1000 | sort -u | wc -l | FileCheck %s --check-prefix=MANY
// MANY: {{^(99[0-9]|1000)$}}
// RUN: env STRUCTS=pin=account %build_late %t.pinned %s
// RUN: not %seeds 'place run %t.pinned $SEED' 2>&1 | FileCheck %s --check-prefix=SAME
// SAME: three seeds gave one result

// A member costs no instruction: its offset is the displacement, even in a nested struct.
// RUN: llvm-objdump -dr --no-show-raw-insn --disassemble-symbols=balance_of %t | FileCheck %s
// CHECK:      <balance_of>:
// CHECK-NEXT: movq (%rdi), %rax
// CHECK-NEXT: R_X86_64_32S riffle.number.
// CHECK-NEXT: retq

// The policy's least padding follows each member.
// RUN: env STRUCTS=padding=absolute:200:300 %build_late %t.wide %s
// RUN: place run %t.wide 1 | FileCheck %s --check-prefix=WIDE
// WIDE: size {{[89a-f][0-9a-f][0-9a-f]$}}
#include "expect.h"

struct money {
    long amount;
    int currency;
};

struct account {
    long number;
    struct money balance;
    int owner;
    int group;
    short mode;
    char kind;
    const char *name;
};

static struct account account;

__attribute__((noinline, used)) long balance_of(const struct account *given)
{
    return given->balance.amount;
}

int main(void)
{
    show("size", sizeof account);
    show("number", HIDDEN((size_t)&account.number) - HIDDEN((size_t)&account.owner));
    show("mode", HIDDEN((size_t)&account.mode) - HIDDEN((size_t)&account.name));
    return (int)balance_of(HIDDEN(&account));
}
