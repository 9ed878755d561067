// The offset in a container_of follows the placement, and pins nothing.
// RUN: %build_late %t %s -O2 | FileCheck %s
// RUN: %placements %t
// RUN: %build_late %t %s -O0 | FileCheck %s
// RUN: %placements %t
// CHECK-DAG: "parcel": {{.*}}"randomized"
// CHECK-DAG: "shelf": {{.*}}"randomized"
// CHECK-DAG: "link": {{.*}}"randomized"
#include "Inputs/parcel.h"

struct link {
    struct link *next;
    struct link *previous;
};

struct shelf {
    long number;
    struct parcel parcels[4];
    struct link link;
};

static struct shelf shelf;

int main(void)
{
    struct link *link = HIDDEN(&shelf.link);
    long *sender = HIDDEN(&shelf.parcels[2].sender);

    EXPECT((struct shelf *)((char *)link - offsetof(struct shelf, link)) == &shelf);
    EXPECT((struct shelf *)((char *)link - (size_t)&((struct shelf *)0)->link) == &shelf);
    EXPECT((struct shelf *)((char *)sender - offsetof(struct shelf, parcels[2].sender)) == &shelf);
    EXPECT((struct parcel *)((char *)sender - offsetof(struct parcel, sender)) == &shelf.parcels[2]);
    return failures;
}
