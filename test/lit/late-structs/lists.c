// A queue that is walked backwards lays its head over its elements' links. A dummy element lies over
// another member of its own struct, so the two may be the same memory.
// RUN: %build_late %t %s -O2 | FileCheck %s
// RUN: %placements %t
// RUN: %build_late %t %s -O0 | FileCheck %s
// RUN: %placements %t
// CHECK-DAG: "sample": {{.*}}"pinned"
// CHECK-DAG: "item": {{.*}}"randomized"
// CHECK-DAG: "node": {{.*}}"randomized"
// CHECK-DAG: "{tqe_next,tqe_prev}": {{.*}}"pinned"{{.*}}(lists.c:{{[0-9]+}})
#include "expect.h"

#include <sys/queue.h>

struct item {
    int value;
    long weight;
    TAILQ_ENTRY(item) link;
};

TAILQ_HEAD(queue, item) queue;

struct node {
    int value;
    struct node *child;
    struct node *next;
};

static __attribute__((noinline)) struct node *adopt(struct node *parent, struct node *child)
{
    struct node *last = (struct node *)((char *)&parent->child - offsetof(struct node, next));
    struct node *eldest = parent->child;
    while (last->next != NULL) {
        last = last->next;
    }
    last->next = child;
    return eldest != NULL ? eldest : parent->child;
}

struct sample {
    long time;
    float x;
    float y;
};

struct position {
    float across;
    float down;
};

int main(void)
{
    struct sample sample = {1, 2, 3};
    EXPECT(((struct position *)&sample.x)->down == 3);

    static struct item first, second;
    TAILQ_INIT(&queue);
    TAILQ_INSERT_TAIL(&queue, &first, link);
    TAILQ_INSERT_TAIL(&queue, &second, link);
    EXPECT(TAILQ_LAST(&queue, queue) == &second && TAILQ_PREV(&second, queue, link) == &first);

    static struct node parent, child;
    EXPECT(adopt(HIDDEN(&parent), HIDDEN(&child)) == &child);
    return failures;
}
