// A local whose address goes nowhere ends in registers. One that is copied from memory does not,
// since its bytes are in the layout that was drawn.
// RUN: %build_late %t %s
// RUN: %placements %t
// RUN: llvm-objdump -dr --disassemble-symbols=private_sum %t | FileCheck %s
// CHECK: <private_sum>:
// CHECK-NOT: riffle.number
#include "Inputs/parcel.h"

__attribute__((noinline, used)) long private_sum(int weight)
{
    struct parcel first = {weight, 22, 33, 44};
    struct parcel second = first;
    return second.weight + second.sender + first.price;
}

static __attribute__((noinline)) long copied_sum(const struct parcel *parcel)
{
    struct parcel first = *parcel;
    struct parcel second = first;
    return second.weight + second.sender + first.price;
}

int main(void)
{
    struct parcel parcel;
    pack(&parcel);
    EXPECT(private_sum(HIDDEN(11)) == 77 && copied_sum(HIDDEN(&parcel)) == 77);
    return failures;
}
