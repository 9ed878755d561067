/* Ranges of one file, in which those that overlap a given range are found in logarithmic time. */
#ifndef SERVERS_VFS_LOCKS_LOCK_SET_H
#define SERVERS_VFS_LOCKS_LOCK_SET_H

#include "servers/vfs/wait.h"

#include <sys/tree.h>

/* A record lock that a process holds, or one that a line of processes waits for. */
struct lock {
    uint64_t start;
    uint64_t end; /* just past its last byte */
    int32_t type;
    endpoint_t owner;

    /* Of one that is held. */
    int32_t pid;
    uint32_t payer;
    RB_ENTRY(lock) by_owner;

    /* Of one that is waited for. */
    struct wait_queue line;
    uint32_t wanted_by;
    endpoint_t blocker; /* holds a lock in its way; none while the line is trying again */

    /* The set's own. The two are the highest ends in its subtree. */
    RB_ENTRY(lock) by_start;
    uint64_t reach;
    uint64_t write_reach;
};

RB_HEAD(lock_set, lock);

/* No other in the set may have the same range, type and owner. Those stay as they are meanwhile. */
void lock_set_add(struct lock_set *set, struct lock *lock);
void lock_set_remove(struct lock_set *set, struct lock *lock);

/* The one with the model's range, type and owner, or NULL. */
struct lock *lock_set_find(struct lock_set *set, struct lock *model);

typedef bool lock_visitor(struct lock *found, const struct lock *range);

/*
 * Visits, lowest first, those that overlap `range` and whose type clashes with its type. Returns
 * the first for which the visitor is true, or NULL.
 */
struct lock *lock_set_search(struct lock_set *set, const struct lock *range, lock_visitor *visit);

#endif
