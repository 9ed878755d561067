// Structs that are passed, returned and assigned whole, however small.
// RUN: %build_late %t %s -O2 | FileCheck %s
// RUN: %placements %t
// RUN: %build_late %t %s -O0 | FileCheck %s
// RUN: %placements %t
// CHECK-DAG: "parcel": {{.*}}"randomized"
// CHECK-DAG: "tiny": {{.*}}"randomized"
#include "Inputs/parcel.h"

#include <stdarg.h>

typedef struct {
    float x;
    char y;
} tiny;

static __attribute__((noinline)) int take(struct parcel parcel)
{
    return is_whole(&parcel);
}

static __attribute__((noinline)) struct parcel give(void)
{
    struct parcel parcel;
    parcel.weight = 11;
    parcel.sender = 22;
    parcel.class = 33;
    parcel.price = 44;
    return parcel;
}

static __attribute__((noinline)) int take_any(int count, ...)
{
    va_list arguments;
    va_start(arguments, count);
    struct parcel parcel = va_arg(arguments, struct parcel);
    va_end(arguments);
    return is_whole(&parcel);
}

static __attribute__((noinline)) tiny swap(tiny given)
{
    return (tiny){given.y, (char)given.x};
}

int main(void)
{
    struct parcel first = give();
    struct parcel second;
    second = first;
    second.weight = 11;
    EXPECT(is_whole(&first) && is_whole(&second) && give().price == 44);
    EXPECT(take(*HIDDEN(&first)) && take_any(1, *HIDDEN(&first)));

    tiny swapped = swap((tiny){HIDDEN(1), 2});
    EXPECT(swapped.x == 2 && swapped.y == 1);
    return failures;
}
