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

void lock_line_leave(struct process *process)
{
    if (process->wait.wanted_lock) {
        release(process->wait.locks, process->wait.wanted_lock);
        process->wait.wanted_lock = NULL;
        process->wait.locks = NULL;
    }
}

/*
 * Follows who waits for whom, and returns the first who is the caller or stands in its line, or
 * NULL. Nobody is let wait in a cycle, so the chain ends.
 */
static struct process *find_deadlocked(const struct process *caller, const struct lock *line,
                                       endpoint_t blocker)
{
    struct process *process = process_find(blocker);
    while (process && process != caller) {
        const struct lock *wanted = wait_is_watching(process) ? process->wait.wanted_lock : NULL;
        if (wanted == line) {
            break;
        }
        process = wanted ? process_find(wanted->blocker) : NULL;
    }
    return process;
}

int64_t lock_line_join(struct process *caller, struct locks *locks, const struct lock *wanted,
                       endpoint_t blocker)
{
    struct lock *line = find_or_make_line(locks, wanted);
    if (!line) {
        return -ENOMEM;
    }
    struct process *deadlocked = find_deadlocked(caller, line, blocker);
    int64_t result = deadlocked == caller ? -EDEADLK : wait_on(caller, &line->line);
    if (result != REPLY_LATER) {
        release(locks, line);
        return result;
    }
    if (deadlocked) {
        wait_wake_process(deadlocked); /* to find that out for itself */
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
