// Members of locals and of globals, in arrays and nested. Clang emits nothing for a first one.
// RUN: %build_late %t %s -O2 | FileCheck %s
// RUN: %placements %t
// RUN: %build_late %t %s -O0 | FileCheck %s
// RUN: %placements %t
// CHECK-DAG: "parcel": {{.*}}"randomized"
// CHECK-DAG: "van": {{.*}}"randomized"
#include "Inputs/parcel.h"

struct van {
    int driver;
    struct parcel front;
    struct parcel back[3];
    long miles;
};

static struct parcel one;
static struct parcel row[3];
static struct van van;

static __attribute__((nodebug, noinline)) long sender_of(const struct parcel *parcel)
{
    return parcel->sender;
}

int main(void)
{
    struct parcel local;
    pack(&local);
    EXPECT(local.weight == 11 && sender_of(&local) == 22);

    one.weight = 11;
    one.sender = 22;
    one.class = 33;
    one.price = 44;
    EXPECT(is_whole(&one));

    van.driver = 1;
    van.miles = 2;
    pack(&row[2]);
    pack(&van.front);
    pack(&van.back[HIDDEN(1)]);
    EXPECT(row[2].weight == 11 && row[2].price == 44 && row[1].price == 0);
    EXPECT(van.front.weight == 11 && van.back[1].sender == 22 && van.back[HIDDEN(1)].class == 33);
    EXPECT(van.driver == 1 && van.miles == 2);
    return failures;
}
