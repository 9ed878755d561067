// LLVM computes an offset plus a constant as `lea symbol+16(%rip)`, of which the placer makes a move.
// RUN: %build_late %t %s | FileCheck %s --check-prefix=REPORT
// RUN: llvm-objdump -dr --disassemble-symbols=around %t | FileCheck %s
// RUN: %placements %t
// REPORT: "shelf": {{.*}}"randomized"
// CHECK: leaq {{.*}}(%rip)
// CHECK: R_X86_64_PC32 riffle.number.
#include "expect.h"

struct shelf {
    long number;
    long places[4];
    int height;
};

static struct shelf shelf;

static __attribute__((noinline)) struct shelf *around(long *place, int is_first)
{
    return is_first ? (struct shelf *)((char *)place - offsetof(struct shelf, places[1]))
                    : (struct shelf *)((char *)place - offsetof(struct shelf, places[2]));
}

int main(void)
{
    EXPECT(around(HIDDEN(&shelf.places[2]), HIDDEN(0)) == &shelf);
    return failures;
}
