// A step of so many bytes from a struct pins it, or the struct around it, as Lua's LX needs.
// RUN: for seed in 1 2 3; do SEED=$seed %build_structs %t %s | FileCheck %s && %t || exit; done
#include <assert.h>
#include <stddef.h>

// CHECK-DAG: "extended": {{.*}}"pinned"{{.*}}code steps back from the state in it (byte-steps.c:
struct state { long top, base; int status; };
struct extended { void *extra; struct state state; long more; };

static void **extra_of(struct state *state)
{
    return (void **)((char *)state - sizeof(void *));
}

// CHECK-DAG: "stepped": {{.*}}"pinned"{{.*}}steps through it by a fixed number of bytes
// CHECK-DAG: "indexed": {{.*}}"pinned"{{.*}}steps through it by a fixed number of bytes
struct stepped { long a, b, c; };
struct indexed { long d; char e; long f; };

// Steps that follow the layout pin nothing.
// CHECK-DAG: "header": {{.*}}"randomized"
// CHECK-DAG: "link": {{.*}}"randomized"
// CHECK-DAG: "item": {{.*}}"randomized"
struct header { long size, flags, owner; };
struct link { long rank; void *next, *previous; };
struct item { long key; struct link link; long value; };

int main(void)
{
    struct extended extended = {&extended};
    assert(*extra_of(&extended.state) == &extended);

    struct stepped stepped = {1, 2, 3};
    assert(*(long *)((char *)&stepped + 16) == 3);

    struct indexed indexed = {1, 2, 3};
    assert(((char *)&indexed)[8] == 2);

    struct header headers[2];
    assert((char *)headers + sizeof(struct header) == (char *)&headers[1]);

    struct item item = {.value = 7};
    struct link *link = &item.link;
    assert(((struct item *)((char *)link - offsetof(struct item, link)))->value == 7);
}
