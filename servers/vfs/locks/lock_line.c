/*
 * Who waits for a record lock. Those who want the same one stand in one line, since whatever
 * blocks the first blocks them all. So to hand a lock on costs the same however many wait.
 */
#include "lock.h"
#include "servers/vfs/process.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>

static struct lock *find_or_make_line(struct locks *locks, const struct lock *wanted)
{
    struct lock model = {.start = wanted->start, .end = wanted->end, .type = wanted->type};
    /* What it already holds there may block the others, and never blocks itself. */
    model.owner = record_owner_has_any(locks, wanted) ? wanted->owner : ENDPOINT_NONE;
    struct lock *line = lock_set_find(&locks->wanted, &model);
    if (!line) {
        line = malloc(sizeof *line);
        if (!line) {
            return NULL;
        }
        *line = model;
        lock_set_add(&locks->wanted, line);
    }
    line->wanted_by++;
    return line;
}

static void release(struct locks *locks, struct lock *line)
{
    if (--line->wanted_by == 0) {
        lock_set_remove(&locks->wanted, line);
        free(line);
    }
}

void lock_line_leave(struct caller *caller)
{
    if (caller->wait.wanted_lock) {
        release(caller->wait.locks, caller->wait.wanted_lock);
        caller->wait.wanted_lock = NULL;
        caller->wait.locks = NULL;
    }
}

/*
 * Follows who waits for whom, and returns the first who is the caller or stands in its line, or
 * NULL. A process counts as waiting if its first thread does, so other threads can close a cycle.
 */
static struct caller *find_deadlocked(const struct caller *caller, const struct lock *line,
                                      endpoint_t blocker)
{
    struct caller *other = caller_find(blocker);
    for (unsigned steps = 0; other && steps < ENDPOINT_SLOTS; steps++) {
        const struct lock *wanted = wait_is_watching(other) ? other->wait.wanted_lock : NULL;
        if (other == caller || wanted == line) {
            return other;
        }
        other = wanted ? caller_find(wanted->blocker) : NULL;
    }
    return NULL;
}

int64_t lock_line_join(struct caller *caller, struct locks *locks, const struct lock *wanted,
                       endpoint_t blocker)
{
    struct lock *line = find_or_make_line(locks, wanted);
    if (!line) {
        return -ENOMEM;
    }
    struct caller *deadlocked = find_deadlocked(caller, line, blocker);
    int64_t result = deadlocked == caller ? -EDEADLK : wait_on(caller, &line->line);
    if (result != REPLY_LATER) {
        release(locks, line);
        return result;
    }
    if (deadlocked) {
        wait_wake_caller(deadlocked); /* to find that out for itself */
    }
    line->blocker = blocker;
    lock_line_leave(caller);
    caller->wait.wanted_lock = line;
    caller->wait.locks = locks;
    return result;
}

static bool wake_if_blocked(struct lock *line, const struct lock *freed)
{
    if (line->blocker == freed->owner) {
        line->blocker = ENDPOINT_NONE;
        wait_wake_first(&line->line);
    }
    return false;
}

void lock_line_wake(struct locks *locks, const struct lock *freed)
{
    const struct lock range = {
        .start = freed->start, .end = freed->end, .owner = freed->owner, .type = F_WRLCK};
    lock_set_search(&locks->wanted, &range, wake_if_blocked);
}
