// Initializers in a range, in a type, and in a local that a static one is made from.
// RUN: %build_late %t %s -O2 -std=gnu23 -w | FileCheck %s
// RUN: %placements %t
// RUN: %build_late %t %s -O0 -std=gnu23 -w | FileCheck %s
// RUN: %placements %t
// CHECK-DAG: "parcel": {{.*}}"randomized"
// CHECK-DAG: "sizing": {{.*}}"pinned"{{.*}}(odd-places.c:{{[0-9]+}})
// CHECK-DAG: "copied": {{.*}}"pinned"{{.*}}(odd-places.c:{{[0-9]+}})
// CHECK-DAG: "aimed": {{.*}}"pinned"{{.*}}(odd-places.c:{{[0-9]+}})
#include "Inputs/parcel.h"

struct sizing { int a; long b; int c; };
struct copied { int a; long b; int c; };
struct aimed { int a; long b; int c; };

static __attribute__((noinline)) int size_in(const struct sizing *sizing)
{
    return sizing->c;
}

int main(void)
{
    static struct parcel parcel;
    long *sender = HIDDEN(&parcel.sender);
    struct parcel *range[3] = {[0 ... 2] = (struct parcel *)((char *)sender - offsetof(struct parcel, sender))};
    EXPECT(range[0] == &parcel && range[2] == &parcel);

    char varying[size_in((struct sizing[]){{1, 2, 3}})];
    EXPECT(sizeof varying == 3);

    constexpr struct copied model = {1, 2, 3};
    static struct copied copy = model;
    EXPECT(HIDDEN(&copy)->c == 3);

    static struct aimed aimed;
    int *const aim = &aimed.c;
    static int *kept = aim;
    EXPECT(kept == &HIDDEN(&aimed)->c);
    return failures;
}
