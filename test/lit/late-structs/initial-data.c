// The placer lays out the initial data of variables and constants, with the pointers in it.
// RUN: %build_late %t %s -O2 | FileCheck %s
// RUN: %placements %t
// RUN: %build_late %t %s -O0 | FileCheck %s
// RUN: %placements %t
// CHECK-DAG: "parcel": {{.*}}"randomized"
// CHECK-DAG: "route": {{.*}}"randomized"
// CHECK-DAG: "load": {{.*}}"randomized"
#include "Inputs/parcel.h"

struct route {
    const char *name;
    struct parcel first;
    int (*check)(const struct parcel *);
    struct parcel others[2];
    const struct route *next;
};

struct load {
    int count;
    long total;
    struct parcel parcels[];
};

struct parcel variable = PARCEL;
const struct parcel constant = PARCEL;
static struct parcel zeros = {0};
static struct parcel copied = (struct parcel)PARCEL;
static struct parcel sparse[1000] = {[3] = PARCEL, [10] = PARCEL, [17] = PARCEL, [999] = PARCEL};
static const struct route routes[] = {
    {"north", PARCEL, is_whole, {{0}, PARCEL}, &routes[1]},
    {.name = "south", .others[0] = PARCEL},
};
static struct load load = {2, 7, {PARCEL, PARCEL}};
__attribute__((section(".data.shared"))) struct parcel first_in_section = PARCEL;
__attribute__((section(".data.shared"))) struct parcel second_in_section = PARCEL;

int main(void)
{
    static struct parcel in_function = PARCEL;

    EXPECT(is_whole(&variable) && is_whole(&constant) && is_whole(&in_function) && is_whole(&copied));
    EXPECT(constant.price == 44 && routes[0].first.sender == 22);
    EXPECT(zeros.weight == 0 && zeros.sender == 0 && zeros.class == 0 && zeros.price == 0);
    for (int i = 0; i < 1000; i++) {
        EXPECT(is_whole(&sparse[i]) == (i == 3 || i == 10 || i == 17 || i == 999));
    }
    const struct route *route = HIDDEN(&routes[0]);
    EXPECT(route->name[0] == 'n' && route->check(&route->first) && is_whole(&route->others[1]));
    EXPECT(route->next->name[0] == 's' && is_whole(&route->next->others[0]) && !route->next->check);
    EXPECT(load.count == 2 && load.total == 7 && is_whole(&load.parcels[1]));
    EXPECT(is_whole(&first_in_section) && is_whole(&second_in_section));
    return failures;
}
