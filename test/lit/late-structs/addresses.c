// In a function, Clang would fold a member's address into a constant.
// RUN: %build_late %t %s -O2 | FileCheck %s
// RUN: %placements %t
// RUN: %build_late %t %s -O0 | FileCheck %s
// RUN: %placements %t
// CHECK-DAG: "label": {{.*}}"randomized"
#include "Inputs/parcel.h"

struct label {
    long number;
    char text[24];
    int length;
};

static struct parcel one;
static struct label label;

int main(void)
{
    pack(&one);
    long *sender = &one.sender;
    long *const fixed = &one.sender;
    int *numbers[] = {&one.weight, &one.price, &one.weight, &one.price};
    char *const letter = label.text + 2;

    EXPECT(*HIDDEN(sender) == 22 && *fixed == 22);
    EXPECT(*numbers[HIDDEN(0)] == 11 && *numbers[HIDDEN(3)] == 44);
    HIDDEN(&label)->text[2] = 'x';
    EXPECT(*letter == 'x');

    size_t left = HIDDEN(sizeof one) - (size_t)((char *)&HIDDEN(&one)->price - (char *)HIDDEN(&one));
    EXPECT(__builtin_object_size(&one.price, 0) >= left);
    return failures;
}
