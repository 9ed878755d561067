// A member's address is a global plus a symbol, which LLVM must still take for a part of that global.
// RUN: %build_late %t %s -O2 | FileCheck %s
// RUN: %placements %t
// RUN: llvm-objdump -dr --disassemble-symbols=overwrite %t | FileCheck %s --check-prefix=CODE
// CODE: R_X86_64_PC32 riffle.part.
// RUN: %build_late %t %s -O0 | FileCheck %s
// RUN: %placements %t
// CHECK-DAG: "parcel": {{.*}}"randomized"
#include "Inputs/parcel.h"

static struct parcel one;
static struct parcel other;

static __attribute__((noinline)) int overwrite(void)
{
    one.price = 1;
    one = other;
    int price = one.price;
    one.price = 2;
    other = one;
    return price;
}

int main(void)
{
    pack(&other);
    EXPECT(overwrite() == 44 && HIDDEN(&other)->price == 2);
    return failures;
}
