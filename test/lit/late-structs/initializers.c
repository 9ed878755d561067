// Clang would copy a constant initializer from an image in the canonical layout.
// RUN: %build_late %t %s -O2 -w | FileCheck %s
// RUN: %placements %t
// RUN: %build_late %t %s -O0 -w | FileCheck %s
// RUN: %placements %t
// CHECK-DAG: "parcel": {{.*}}"randomized"
// CHECK-DAG: "crate": {{.*}}"randomized"
#include "Inputs/parcel.h"

struct crate {
    int shelf;
    struct parcel parcel;
    int marks[40];
    char name[12];
    long depth;
};

static const struct parcel model = PARCEL;

static __attribute__((noinline)) void soil_the_stack(void)
{
    volatile char bytes[4096];
    for (size_t i = 0; i < sizeof bytes; i++) {
        bytes[i] = -1;
    }
}

static __attribute__((noinline)) void check_zeros(void)
{
    struct parcel zeros = {0};
    const struct parcel *seen = HIDDEN(&zeros);
    EXPECT(seen->weight == 0 && seen->sender == 0 && seen->class == 0 && seen->price == 0);

    struct crate sparse = {.shelf = 2, .depth = 4};
    const struct crate *crate = HIDDEN(&sparse);
    EXPECT(crate->shelf == 2 && crate->depth == 4 && !crate->marks[39] && !crate->parcel.price);
}

int main(void)
{
    soil_the_stack();
    check_zeros();

    struct parcel constant = PARCEL;
    struct parcel computed = {HIDDEN(11), 22, 33, 44};
    struct parcel copy = model;
    struct parcel row[3] = {{0}, PARCEL, model};
    EXPECT(is_whole(&constant) && is_whole(&computed) && is_whole(&copy));
    EXPECT(!is_whole(&row[0]) && is_whole(&row[1]) && is_whole(&row[2]));

    struct crate nested = {HIDDEN(7), PARCEL, {5}, "ab", 9};
    struct crate named = {.name = "only"};
    struct crate updated = {.parcel = model, .parcel.price = 45};
    EXPECT(is_whole(&nested.parcel) && HIDDEN(&nested)->depth == 9 && HIDDEN(&named)->name[3] == 'y');
    EXPECT(HIDDEN(&updated)->parcel.sender == 22 && HIDDEN(&updated)->parcel.price == 45);

    struct parcel assigned;
    *HIDDEN(&assigned) = (struct parcel)PARCEL;
    EXPECT(is_whole(&assigned) && is_whole(&(struct parcel)PARCEL));
    EXPECT(is_whole((struct parcel[]){{0}, PARCEL} + 1));
    return failures;
}
