/* An interval tree: each node knows how far its subtree reaches, so a search skips the others. */
#define RB_AUGMENT(lock) measure(lock)
#include "lock_set.h"

#include "lib/order.h"
#include <fcntl.h>
#include <sys/param.h>

static int compare(const struct lock *first, const struct lock *second)
{
    int order = ORDER(first->start, second->start);
    order = order ? order : ORDER(first->end, second->end);
    order = order ? order : ORDER(first->type, second->type);
    return order ? order : ORDER(first->owner, second->owner);
}

static void include_child(struct lock *lock, const struct lock *child)
{
    if (child) {
        lock->reach = MAX(lock->reach, child->reach);
        lock->write_reach = MAX(lock->write_reach, child->write_reach);
    }
}

static void measure(struct lock *lock)
{
    lock->reach = lock->end;
    lock->write_reach = lock->type == F_WRLCK ? lock->end : 0;
    include_child(lock, RB_LEFT(lock, by_start));
    include_child(lock, RB_RIGHT(lock, by_start));
}

RB_GENERATE_STATIC(lock_set, lock, by_start, compare)

/* The tree measures the nodes that it rotates, but not all of those above a change. */
static void measure_upwards(struct lock *lock)
{
    for (; lock; lock = RB_PARENT(lock, by_start)) {
        measure(lock);
    }
}

void lock_set_add(struct lock_set *set, struct lock *lock)
{
    RB_INSERT(lock_set, set, lock);
    measure_upwards(lock);
}

void lock_set_remove(struct lock_set *set, struct lock *lock)
{
    struct lock *lowest_changed = RB_PARENT(lock, by_start);
    if (RB_LEFT(lock, by_start) && RB_RIGHT(lock, by_start)) {
        struct lock *heir = RB_NEXT(lock_set, set, lock);
        lowest_changed = RB_PARENT(heir, by_start) == lock ? heir : RB_PARENT(heir, by_start);
    }
    RB_REMOVE(lock_set, set, lock);
    measure_upwards(lowest_changed);
}

struct lock *lock_set_find(struct lock_set *set, struct lock *model)
{
    return RB_FIND(lock_set, set, model);
}

/* NOLINTNEXTLINE(misc-no-recursion): the tree is balanced. */
static struct lock *search(struct lock *lock, const struct lock *range, lock_visitor *visit)
{
    bool clashes_with_all = range->type == F_WRLCK;
    for (; lock && (clashes_with_all ? lock->reach : lock->write_reach) > range->start;
         lock = RB_RIGHT(lock, by_start)) {
        struct lock *found = search(RB_LEFT(lock, by_start), range, visit);
        if (found || lock->start >= range->end) {
            return found;
        }
        if (lock->end > range->start && (clashes_with_all || lock->type == F_WRLCK) &&
            visit(lock, range)) {
            return lock;
        }
    }
    return NULL;
}

struct lock *lock_set_search(struct lock_set *set, const struct lock *range, lock_visitor *visit)
{
    return search(RB_ROOT(set), range, visit);
}
