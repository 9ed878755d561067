/*
 * One owner's locks on a file never overlap, and those that touch differ in type. The two kinds of
 * lock share a list, but never conflict with each other.
 */
#include "lock.h"

#include "file.h"
#include "process.h"
#include "quota.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#define TO_THE_END UINT64_MAX
#define LOCK_LIMIT 16384 /* in the whole system */

struct lock {
    const struct process *process; /* exactly one of these two is the owner */
    const struct file *file;
    int32_t type;
    uint32_t payer;
    uint64_t start;
    uint64_t end; /* just past its last byte */
    struct lock *next;
};

static uint32_t lock_count;

static struct lock *allocate_copy(const struct lock *model)
{
    struct lock *lock = lock_count < LOCK_LIMIT ? malloc(sizeof *lock) : NULL;
    if (!lock) {
        return NULL;
    }
    *lock = *model;
    if (!quota_take(QUOTA_LOCKS, 1, &lock->payer)) {
        free(lock);
        return NULL;
    }
    lock_count++;
    return lock;
}

static void discard(struct lock *lock)
{
    quota_return(QUOTA_LOCKS, 1, lock->payer);
    lock_count--;
    free(lock);
}

static bool same_owner(const struct lock *first, const struct lock *second)
{
    return first->process == second->process && first->file == second->file;
}

static bool overlap(const struct lock *first, const struct lock *second)
{
    return first->start < second->end && second->start < first->end;
}

static const struct lock *find_conflict(const struct vnode *vnode, const struct lock *wanted)
{
    for (const struct lock *held = vnode->locks; held; held = held->next) {
        bool same_kind = (held->file == NULL) == (wanted->file == NULL);
        if (same_kind && !same_owner(held, wanted) && overlap(held, wanted) &&
            (held->type == F_WRLCK || wanted->type == F_WRLCK)) {
            return held;
        }
    }
    return NULL;
}

/* Takes a range out of its owner's locks. Fails, with nothing changed, if one can't be split. */
static int clear_range(struct vnode *vnode, const struct lock *range)
{
    for (struct lock **link = &vnode->locks; *link;) {
        struct lock *held = *link;
        if (!same_owner(held, range) || !overlap(held, range)) {
            link = &held->next;
            continue;
        }
        if (held->start < range->start && held->end > range->end) {
            struct lock *tail = allocate_copy(held);
            if (!tail) {
                return -ENOLCK;
            }
            tail->start = range->end;
            held->next = tail;
        }
        if (held->start < range->start) {
            held->end = range->start;
        } else if (held->end > range->end) {
            held->start = range->end;
        } else {
            *link = held->next;
            discard(held);
        }
        wait_wake(&vnode->lock_waiters);
    }
    return 0;
}

/* Widens a lock over those of its owner and type that it touches. */
static void absorb_neighbours(const struct vnode *vnode, struct lock *lock)
{
    for (const struct lock *held = vnode->locks; held; held = held->next) {
        if (same_owner(held, lock) && held->type == lock->type && held->start <= lock->end &&
            lock->start <= held->end) {
            lock->start = held->start < lock->start ? held->start : lock->start;
            lock->end = held->end > lock->end ? held->end : lock->end;
        }
    }
}

static int grant(struct vnode *vnode, const struct lock *wanted)
{
    struct lock *lock = allocate_copy(wanted);
    if (!lock) {
        return -ENOLCK;
    }
    absorb_neighbours(vnode, lock);
    int error = clear_range(vnode, lock);
    if (error) {
        discard(lock);
        return error;
    }
    lock->next = vnode->locks;
    vnode->locks = lock;
    return 0;
}

void lock_drop_records(struct vnode *vnode, const struct process *process)
{
    clear_range(vnode, &(struct lock){.process = process, .end = TO_THE_END});
}

void lock_drop_whole_file(const struct file *file)
{
    clear_range(file->vnode, &(struct lock){.file = file, .end = TO_THE_END});
}

/* Nobody is let wait in a cycle, so the chain of waiters ends. */
static bool would_deadlock(const struct process *caller, const struct process *owner)
{
    while (owner && owner != caller) {
        owner = process_find(owner->wait.lock_owner);
    }
    return owner == caller;
}

static int64_t acquire(struct process *caller, struct vnode *vnode, const struct lock *wanted,
                       bool may_wait)
{
    if (wanted->type == F_UNLCK) {
        return clear_range(vnode, wanted);
    }
    const struct lock *conflict = find_conflict(vnode, wanted);
    if (!conflict) {
        return grant(vnode, wanted);
    }
    if (!may_wait) {
        return -EAGAIN;
    }
    if (wanted->file) {
        /* Or two that hold shared locks and both want an exclusive one would wait for ever. */
        lock_drop_whole_file(wanted->file);
    } else if (would_deadlock(caller, conflict->process)) {
        return -EDEADLK;
    } else {
        caller->wait.lock_owner = conflict->process->endpoint;
    }
    return wait_on(caller, &vnode->lock_waiters);
}

static int find_range(const struct file *file, const struct vfs_lock *arguments, struct lock *lock)
{
    int64_t start = file_offset(file, arguments->whence, arguments->start);
    if (start < 0) {
        return (int)start;
    }
    int64_t length = arguments->length;
    if (length > 0 && length - 1 > INT64_MAX - start) {
        return -EOVERFLOW;
    }
    if (length < 0 && start + length < 0) {
        return -EINVAL;
    }
    lock->start = (uint64_t)(length < 0 ? start + length : start);
    lock->end = length == 0 ? TO_THE_END : (uint64_t)start + (uint64_t)(length > 0 ? length : 0);
    return 0;
}

static int report_conflict(const struct vnode *vnode, const struct lock *wanted,
                           struct vfs_lock *report)
{
    if (wanted->type == F_UNLCK) {
        return -EINVAL;
    }
    const struct lock *held = find_conflict(vnode, wanted);
    report->type = held ? held->type : F_UNLCK;
    if (held) {
        report->whence = SEEK_SET;
        report->start = (int64_t)held->start;
        report->length = held->end == TO_THE_END ? 0 : (int64_t)(held->end - held->start);
        report->pid = held->process->pid;
    }
    return 0;
}

int64_t request_lock(const struct request *request)
{
    const struct vfs_lock *arguments = ARGUMENTS(struct vfs_lock, request);
    int32_t command = arguments->command;
    int32_t type = arguments->type;
    const struct file *file = descriptor_file(request->caller, arguments->descriptor);
    if (!file || (type != F_RDLCK && type != F_WRLCK && type != F_UNLCK)) {
        return file ? -EINVAL : -EBADF;
    }
    if (command == VFS_FLOCK || command == VFS_FLOCK_WAIT) {
        const struct lock whole = {.file = file, .type = type, .end = TO_THE_END};
        return acquire(request->caller, file->vnode, &whole, command == VFS_FLOCK_WAIT);
    }
    struct lock wanted = {.process = request->caller, .type = type};
    int error = find_range(file, arguments, &wanted);
    if (error) {
        return error;
    }
    if (command == F_GETLK) {
        return report_conflict(file->vnode, &wanted, PAYLOAD_AS(struct vfs_lock, request->reply));
    }
    if (command != F_SETLK && command != F_SETLKW) {
        return -EINVAL;
    }
    if ((type == F_RDLCK && !file_is_readable(file)) ||
        (type == F_WRLCK && !file_is_writable(file))) {
        return -EBADF;
    }
    return acquire(request->caller, file->vnode, &wanted, command == F_SETLKW);
}
