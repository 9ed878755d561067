// Code that only stores, copies and returns pointers, of however many types, pins none of them.
// RUN: for seed in 1 2 3; do SEED=$seed %build_structs %t %s | FileCheck %s && %t || exit; done
// CHECK-DAG: "apple": {{.*}}"randomized"
// CHECK-DAG: "pear": {{.*}}"randomized"
// CHECK-DAG: "cell": {{.*}}"randomized"
#include <assert.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct apple { long weight; int colour; short pips; };
struct pear { int ripeness; long price; char grade; };
struct cell { struct cell *next; void *item; long rank; };

// An allocator with a header and size classes.
static void *sized_alloc(size_t size)
{
    size_t *header = malloc((size <= 64 ? 64 : size) + 16);
    header[1] = size >> 4;
    return header + 2;
}

static void sized_free(void *memory)
{
    free((size_t *)memory - 2);
}

// An arena whose name says nothing.
static void *carve(size_t size)
{
    static _Alignas(16) char arena[4096];
    static size_t used;
    void *room = arena + used;
    used += (size + 15) & ~15;
    return room;
}

static void push(struct cell **list, void *item)
{
    struct cell *cell = carve(sizeof *cell);
    *cell = (struct cell){*list, item, 0};
    *list = cell;
}

static void *checked(void *pointer)
{
    assert(pointer != NULL);
    return pointer;
}

static void *duplicate(const void *data, size_t size)
{
    return memcpy(checked(malloc(size)), data, size);
}

static int by_colour(const void *left, const void *right)
{
    return ((const struct apple *)left)->colour - ((const struct apple *)right)->colour;
}

static void *ripen(void *pear)
{
    ((struct pear *)pear)->price++;
    return pear;
}

int main(void)
{
    struct apple *apple = sized_alloc(sizeof *apple);
    struct pear *pear = sized_alloc(sizeof *pear);
    memset(apple, 0, sizeof *apple);
    *pear = (struct pear){1, 2, 3};

    struct cell *apples = NULL, *pears = NULL;
    push(&apples, apple);
    push(&pears, pear);
    assert(((struct apple *)apples->item)->pips == 0 && ((struct pear *)pears->item)->grade == 3);

    struct apple *same = checked(apple);
    struct pear *copy = duplicate(pear, sizeof *pear);
    assert(same == apple && copy->price == 2);

    struct apple basket[] = {{1, 9, 1}, {2, 8, 2}};
    qsort(basket, 2, sizeof *basket, by_colour);
    struct apple *found = bsearch(&basket[1], basket, 2, sizeof *basket, by_colour);
    assert(found->weight == 1);

    pthread_t thread;
    void *result;
    pthread_create(&thread, NULL, ripen, pear);
    pthread_join(thread, &result);
    assert(((struct pear *)result)->price == 3);

    printf("%p %d\n", (void *)apple, (int)((uintptr_t)pear >> 4) % 7);
    sized_free(apple);
    sized_free(pear);
    free(copy);
}
