// Where C wants a constant, or the order of members shows, the struct is pinned.
// RUN: %build_late %t %s -O2 | FileCheck %s
// RUN: %placements %t
// RUN: %build_late %t %s -O0 | FileCheck %s
// RUN: %placements %t
// CHECK-DAG: "sized": {{.*}}"randomized"
// CHECK-DAG: "addressed": {{.*}}"pinned"{{.*}}(constants.c:{{[0-9]+}})
// CHECK-DAG: "measured": {{.*}}"pinned"{{.*}}(constants.c:{{[0-9]+}})
// CHECK-DAG: "stepped": {{.*}}"pinned"{{.*}}(constants.c:{{[0-9]+}})
// CHECK-DAG: "old_style": {{.*}}"pinned"{{.*}}(constants.c:{{[0-9]+}})
// CHECK-DAG: "enumerated": {{.*}}"pinned"{{.*}}(constants.c:{{[0-9]+}})
// CHECK-DAG: "compared": {{.*}}"pinned"{{.*}}(constants.c:{{[0-9]+}})
// CHECK-DAG: "literal": {{.*}}"pinned"{{.*}}(constants.c:{{[0-9]+}})
#include "expect.h"

#define MEMBERS { int a; long b; int c; }

struct addressed MEMBERS;
struct measured MEMBERS;
struct stepped MEMBERS;
struct old_style MEMBERS;
struct enumerated MEMBERS;
struct compared MEMBERS;
struct literal MEMBERS;
struct sized { int a; long b[2]; int c; };

static struct addressed addressed = {1, 2, 3};
static long *const address = &addressed.b;
static size_t offset = offsetof(struct measured, c);
static struct literal *literal = &(struct literal){1, 2, 3};
static char room[sizeof(((struct sized *)0)->b[0])];

int main(void)
{
    enum { OFFSET = offsetof(struct enumerated, c) };
    struct measured measured = {1, 2, 3};
    struct stepped stepped = {1, 2, 3};
    struct old_style old_style = {1, 2, 3};
    struct enumerated enumerated = {1, 2, 3};
    struct compared compared;

    EXPECT(*address == 2 && literal->b == 2 && sizeof room == sizeof(long));
    EXPECT(*(int *)((char *)HIDDEN(&measured) + offset) == 3);
    EXPECT(*(int *)((char *)HIDDEN(&stepped) + offsetof(struct stepped, c)) == 3);
    EXPECT(*(int *)((char *)HIDDEN(&old_style) + (size_t)&((struct old_style *)0)->c) == 3);
    EXPECT(*(int *)((char *)HIDDEN(&enumerated) + OFFSET) == 3);
    EXPECT(&compared.a < &compared.c && &HIDDEN(&compared)->a < &HIDDEN(&compared)->c);
    return failures;
}
