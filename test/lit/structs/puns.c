// Code that reaches a member without naming it keeps working, and no more is pinned than it needs.
// RUN: for seed in 1 2 3; do SEED=$seed %build_structs %t %s | FileCheck %s && %t || exit; done
#include <assert.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

// CHECK-DAG: "keyed": {{.*}}"randomized", "pinned_members": 1{{.*}}a void pointer
// CHECK-DAG: "context": {{.*}}"randomized", "pinned_members": 1{{.*}}a void pointer
// CHECK-DAG: "tagged": {{.*}}"randomized", "pinned_members": 1{{.*}}a char pointer
struct keyed { int key; long value; short rank; };
struct context { long turn; int a, b; };
struct tagged { char tag; long value; int rank; };

static int by_key(const void *left, const void *right)
{
    return *(const int *)left - *(const int *)right;
}

static void first_members(void)
{
    struct keyed items[] = {{3, 10, 1}, {1, 30, 2}, {2, 20, 3}};
    qsort(items, 3, sizeof *items, by_key);
    assert(items[0].value == 30 && items[2].value == 10);

    struct context context = {7, 8, 9};
    struct { void *data; } callback = {.data = &context};
    assert(*(long *)callback.data == 7);

    struct tagged tagged = {'t', 1, 2};
    assert(*(char *)&tagged == 't');
}

// CHECK-DAG: "object": {{.*}}"randomized"
// CHECK-DAG: "widget": {{.*}}"randomized", "pinned_members": 1
// CHECK-DAG: "button": {{.*}}"randomized", "pinned_members": 1
// CHECK-DAG: "node": {{.*}}"randomized", "pinned_members": 0
// CHECK-DAG: "job": {{.*}}"randomized", "pinned_members": 1{{.*}}a cast between
// CHECK-DAG: "timer": {{.*}}"randomized", "pinned_members": 1
struct object { int references; long class; short flags; };
struct widget { struct object object; int width; long height; };
struct button { struct widget widget; int state; long label; };
struct node { long order; int colour; };
struct job { struct node node; int priority; long owner; };
struct event { short when; long what; int where; };
struct timer { struct event event; int period; long expiry; };

static void embeddings(void)
{
    struct button button = {{{1, 2, 3}, 4, 5}, 6, 7};
    void *anything = &button;
    struct object *object = anything;
    assert(object->class == 2);

    struct job job = {{1, 2}, 3, 4}, *head = &job;
    assert((*(struct node **)&head)->colour == 2);

    struct timer timer = {{1, 2, 3}, 4, 5};
    uintptr_t handle = (uintptr_t)&timer;
    assert(((struct event *)handle)->what == 2);
}

// CHECK-DAG: "parsed": {{.*}}"pinned"{{.*}}copied or compared as 'unsigned char'
// CHECK-DAG: "original": {{.*}}"pinned"{{.*}}copied or compared as twin
// CHECK-DAG: "twin": {{.*}}"pinned"{{.*}}copied or compared as original
// CHECK-DAG: "cleared": {{.*}}"pinned"{{.*}}spans several members
// CHECK-DAG: "measured": {{.*}}"pinned"{{.*}}from one member to another
// CHECK-DAG: "copied": {{.*}}"randomized", "pinned_members": 0
struct parsed { char kind, length, sum; };
struct original { int one; long two; short three; };
struct twin { int uno; long dos; short tres; };
struct cleared { int a, b, c, d, e; };
struct measured { int a; char b[4], c[4], d[4]; };
struct copied { int count; char name[16]; long size; };

static void copies(size_t length)
{
    const unsigned char wire[] = {1, 2, 3};
    struct parsed parsed;
    memcpy(&parsed, wire, sizeof wire);
    assert(parsed.length == 2 && parsed.sum == 3);

    struct original original = {1, 2, 3};
    struct twin twin;
    memcpy(&twin, &original, sizeof twin);
    assert(twin.dos == 2 && twin.tres == 3);

    struct cleared cleared = {1, 2, 3, 4, 5}, *s = &cleared;
    memset(&s->b, 0, (char *)&s->e - (char *)&s->b);
    assert(s->a == 1 && s->b + s->c + s->d == 0 && s->e == 5);

    struct measured measured = {1, "b", "c", "d"};
    size_t span = measured.d - measured.b;
    memset(measured.b, 0, span);
    assert(measured.c[0] == 0 && measured.d[0] == 'd');

    struct copied copied, *copy = length > 0 ? malloc(sizeof *copy) : NULL;
    assert(copy != NULL);
    memset(&copied, 0, sizeof copied);
    memcpy(copied.name, "name", length);
    memcpy(copy, &copied, sizeof copied);
    assert(strcmp(copy->name, "name") == 0);
    free(copy);
}

// CHECK-DAG: "{c,aligned}": {{.*}}"pinned"
// CHECK-DAG: "{wide,narrow}": {{.*}}"randomized"
// CHECK-DAG: "literal": {{.*}}"randomized"
// CHECK-DAG: "within": {{.*}}"randomized"
static void definitions_in_expressions(void)
{
    assert(offsetof(struct { char c; double aligned; }, aligned) == _Alignof(double));
    assert(sizeof(struct { long wide; char narrow; }) > sizeof(long));
    assert(((struct literal { int x; struct within { int y, z; } in; }){1, {2, 3}}).in.z == 3);
}

int main(void)
{
    first_members();
    embeddings();
    copies(sizeof "name");
    definitions_in_expressions();
}
