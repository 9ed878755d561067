// A debugger finds each member, a bit-field too, where one placement put it.
// RUN: %build_late %t %s
// RUN: for seed in 1 2 3 4 5; do \
// RUN:     { printf "\\$seed"; head -c 39 /dev/zero; printf '\0\0\0\0\0\1\0\0'; head -c 8 /dev/zero; } | \
// RUN:         place pin %t > %t.pinned && \
// RUN:     gdb -batch -nx -ex 'print order' -ex 'ptype /o struct order' %t.pinned > %t.$seed && \
// RUN:     FileCheck %s < %t.$seed || exit; \
// RUN: done
// RUN: cat %t.1 %t.2 %t.3 %t.4 %t.5 | grep 'long total' | sort -u | wc -l | FileCheck %s --check-prefix=MOVES
// CHECK: {total = 7, low = 5, high = 300, parcel = {weight = 11, sender = 22, class = 33 '!', price = 44}, count = 9}
// MOVES: {{^[2-5]$}}
#include "Inputs/parcel.h"

struct order {
    long total;
    unsigned low : 3, high : 9;
    struct parcel parcel;
    short count;
};

struct order order = {7, 5, 300, PARCEL, 9};

int main(void)
{
    return is_whole(&HIDDEN(&order)->parcel);
}
