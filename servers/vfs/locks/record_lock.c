/* Which record locks are held. One owner's never overlap, and those that touch differ in type. */
#include "lib/order.h"
#include "lock.h"
#include "servers/vfs/names/vnode.h"
#include "servers/vfs/process.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/param.h>

static int compare(const struct lock *first, const struct lock *second)
{
    int order = ORDER(first->owner, second->owner);
    return order ? order : ORDER(first->end, second->end);
}

RB_GENERATE_STATIC(owned_locks, lock, by_owner, compare)

static struct lock *create(const struct lock *model)
{
    struct lock *lock = malloc(sizeof *lock);
    if (!lock) {
        return NULL;
    }
    *lock = *model;
    if (!lock_count_one(&lock->payer)) {
        free(lock);
        return NULL;
    }
    return lock;
}

static void destroy(struct lock *lock)
{
    lock_uncount_one(lock->payer);
    free(lock);
}

static void add(struct locks *locks, struct lock *lock)
{
    lock_set_add(&locks->records, lock);
    RB_INSERT(owned_locks, &locks->records_by_owner, lock);
}

static void take_out(struct locks *locks, struct lock *lock)
{
    lock_set_remove(&locks->records, lock);
    RB_REMOVE(owned_locks, &locks->records_by_owner, lock);
}

/* The owner's lowest lock that has a byte from `start` up to `end`, or NULL. */
static struct lock *first_owned(struct locks *locks, endpoint_t owner, uint64_t start, uint64_t end)
{
    struct lock key = {.owner = owner, .end = start + 1};
    struct lock *held = RB_NFIND(owned_locks, &locks->records_by_owner, &key);
    return held && held->owner == owner && held->start < end ? held : NULL;
}

bool record_owner_has_any(struct locks *locks, const struct lock *range)
{
    return first_owned(locks, range->owner, range->start, range->end) != NULL;
}

static bool is_anothers(struct lock *held, const struct lock *wanted)
{
    return held->owner != wanted->owner;
}

struct lock *record_find_conflict(struct locks *locks, const struct lock *wanted)
{
    return lock_set_search(&locks->records, wanted, is_anothers);
}

/* Takes a range out of its owner's locks. Fails, with nothing changed, if one can't be split. */
static int clear_range(struct locks *locks, const struct lock *range)
{
    bool frees_any = false;
    for (struct lock *held; (held = first_owned(locks, range->owner, range->start, range->end));) {
        bool keeps_head = held->start < range->start;
        bool keeps_tail = held->end > range->end;
        struct lock *tail = keeps_head && keeps_tail ? create(held) : held;
        if (!tail) {
            return -ENOLCK;
        }
        frees_any |= range->type != held->type && range->type != F_WRLCK;
        take_out(locks, held);
        if (keeps_head) {
            held->end = range->start;
            add(locks, held);
        }
        if (keeps_tail) {
            tail->start = range->end;
            add(locks, tail);
        }
        if (!keeps_head && !keeps_tail) {
            destroy(held);
        }
    }
    if (frees_any) {
        lock_line_wake(locks, range);
    }
    return 0;
}

/* Widens a lock over the one of its owner and type that has the byte, if there is one. */
static void absorb(struct locks *locks, struct lock *lock, uint64_t byte)
{
    const struct lock *held = first_owned(locks, lock->owner, byte, byte + 1);
    if (held && held->type == lock->type) {
        lock->start = MIN(lock->start, held->start);
        lock->end = MAX(lock->end, held->end);
    }
}

int record_set(struct locks *locks, const struct lock *wanted)
{
    if (wanted->type == F_UNLCK) {
        return clear_range(locks, wanted);
    }
    struct lock *lock = create(wanted);
    if (!lock) {
        return -ENOLCK;
    }
    if (wanted->start > 0) {
        absorb(locks, lock, wanted->start - 1);
    }
    if (wanted->end != LOCK_TO_THE_END) {
        absorb(locks, lock, wanted->end);
    }
    int error = clear_range(locks, lock);
    if (error) {
        destroy(lock);
    } else {
        add(locks, lock);
    }
    return error;
}

void lock_drop_records(struct vnode *vnode, const struct process *process)
{
    if (vnode->locks) {
        clear_range(
            vnode->locks,
            &(struct lock){.owner = process->endpoint, .type = F_UNLCK, .end = LOCK_TO_THE_END});
    }
}
