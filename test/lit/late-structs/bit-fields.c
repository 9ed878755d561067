// Runs of bit-fields, and members without a name.
// RUN: %build_late %t %s -O2 | FileCheck %s
// RUN: %placements %t
// RUN: %build_late %t %s -O0 | FileCheck %s
// RUN: %placements %t
// CHECK-DAG: "flags": {{.*}}"randomized"
// CHECK-DAG: "mixed": {{.*}}"randomized"
// CHECK-DAG: "{inner,deeper}": {{.*}}"randomized"
#include "expect.h"

struct flags {
    unsigned low : 3, high : 9;
    long between;
    unsigned long wide : 40;
    signed small : 5;
    int after;
};

struct mixed {
    int kind;
    struct {
        int inner;
        long deeper;
    };
    union {
        int narrow;
        long broad;
    };
};

static struct flags initial = {5, 300, 8, 1UL << 39, -7, 9};

static void check(const struct flags *given)
{
    const struct flags *flags = HIDDEN(given);
    EXPECT(flags->low == 5 && flags->high == 300 && flags->between == 8);
    EXPECT(flags->wide == 1UL << 39 && flags->small == -7 && flags->after == 9);
}

int main(void)
{
    struct flags constant = {5, 300, 8, 1UL << 39, -7, 9};
    struct flags stored;
    struct flags *flags = HIDDEN(&stored);
    flags->between = 8;
    flags->after = 9;
    flags->low = 5;
    flags->high = 300;
    flags->wide = 1UL << 39;
    flags->small = -7;
    check(&initial);
    check(&constant);
    check(&stored);

    struct mixed local = {.kind = 1, .inner = 2, .deeper = 3, .broad = 4};
    const struct mixed *mixed = HIDDEN(&local);
    EXPECT(mixed->kind == 1 && mixed->inner == 2 && mixed->deeper == 3 && mixed->broad == 4);
    return failures;
}
