// Code that relies on a layout is detected, the report says why, and the code still works.
// RUN: for seed in 1 2 3; do SEED=$seed STRUCTS=pin=requested %build_structs %t %s | FileCheck %s && %t || exit; done
#include <assert.h>
#include <riffle/annotations.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

#define BODY                                                                                       \
    short b;                                                                                       \
    long c;                                                                                        \
    int d

// CHECK-DAG: "marked": {{.*}}"format"{{.*}}marked RIFFLE_PINNED
// CHECK-DAG: "nested": {{.*}}"format"{{.*}}part of marked
// CHECK-DAG: "packed": {{.*}}"format"{{.*}}it is packed
// CHECK-DAG: "asserted": {{.*}}"format"{{.*}}layout is asserted
// CHECK-DAG: "stored": {{.*}}"format"{{.*}}written as bytes
// CHECK-DAG: "_IO_FILE": {{.*}}"format"{{.*}}system header
// CHECK-DAG: "requested": {{.*}}"pinned"{{.*}}on request
// CHECK-DAG: "wrapper": {{.*}}"trivial"
struct nested { BODY; };
struct RIFFLE_PINNED marked { struct nested inner; int more; };
struct __attribute__((packed)) packed { BODY; };
struct asserted { BODY; };
_Static_assert(sizeof(struct asserted) == 24, "");
struct stored { BODY; };
struct requested { BODY; };
struct wrapper { long value; };

// CHECK-DAG: "base": {{.*}}"randomized", "pinned_members": 0
// CHECK-DAG: "derived": {{.*}}"randomized", "pinned_members": 1{{.*}}a cast between
// CHECK-DAG: "circle": {{.*}}"randomized", "pinned_members": 2{{.*}}a cast between
// CHECK-DAG: "square": {{.*}}"randomized", "pinned_members": 2{{.*}}a cast between
// CHECK-DAG: "cat": {{.*}}"randomized", "pinned_members": 2{{.*}}same members as dog
// CHECK-DAG: "linked": {{.*}}"randomized", "pinned_members": 0
struct base { BODY; };
_Static_assert(sizeof(struct base) < 100, "a bound pins nothing");
struct derived { struct base base; int x; long y; };
struct circle { char kind; int colour; long radius; long x; };
struct square { char shape; int paint; short side; long x; };
struct cat { int legs, ears; long lives; long whiskers; };
struct dog { int legs, ears; short tricks; long bones; };
struct linked { int key; long value; struct base link; };

// CHECK-DAG: "vector": {{.*}}"pinned"{{.*}}a cast between vector and 'double'
// CHECK-DAG: "halves": {{.*}}"pinned"{{.*}}overlaps others in union word
// CHECK-DAG: "header": {{.*}}"pinned"{{.*}}cast from bytes
// CHECK-DAG: "tail": {{.*}}"pinned"{{.*}}computes with a member's offset
// CHECK-DAG: "spanned": {{.*}}"pinned"{{.*}}spans several members
struct vector { double x, y, z; };
struct halves { unsigned short low, high; };
union word { struct halves halves; unsigned whole; };
struct header { char kind, length; };
struct tail { BODY; };
struct spanned { int a, b, c; };

int main(void)
{
    struct derived derived = {{1, 2, 3}, 4, 5};
    assert(((struct base *)&derived)->c == 2);

    struct circle circle = {'c', 9, 1, 2};
    assert(((struct square *)&circle)->paint == 9);

    struct cat cat = {4, 2, 9, 24};
    void *animal = &cat;
    struct dog *dog = animal;
    assert(dog->ears == 2);

    struct linked linked = {6, 7, {0}};
    assert(((struct linked *)((char *)&linked.link - offsetof(struct linked, link)))->key == 6);

    struct vector vector = {1, 2, 3};
    assert(((double *)&vector)[2] == 3);

    union word word = {.whole = 0x20001};
    assert(word.halves.high == 2);

    char bytes[] = {5, 6};
    assert(((struct header *)bytes)->length == 6);

    struct tail tail = {1, 2, 3};
    size_t rest = sizeof tail - offsetof(struct tail, c);
    memset(&tail.c, 0, rest);
    assert(tail.b == 1 && tail.d == 0);

    struct spanned spanned = {1, 2, 3};
    memset(&spanned.b, 0, 2 * sizeof(int));
    assert(spanned.a == 1 && spanned.c == 0);

    struct stored stored = {0};
    return fwrite(&stored, sizeof stored, 1, stdout) != 1;
}
