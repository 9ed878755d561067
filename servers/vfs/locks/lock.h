/*
 * Advisory locks: fcntl's record locks, which a process owns, and flock's, which an open file owns.
 * The two kinds never conflict with each other.
 */
#ifndef SERVERS_VFS_LOCKS_LOCK_H
#define SERVERS_VFS_LOCKS_LOCK_H

#include "lock_set.h"

#define LOCK_TO_THE_END UINT64_MAX

struct file;
struct process;
struct vnode;

/* A vnode has these while a file is open through which one was asked for. */
struct locks {
    uint32_t files;

    struct lock_set records;
    RB_HEAD(owned_locks, lock) records_by_owner;
    struct lock_set wanted;

    uint32_t flock_holders;
    bool flock_is_exclusive;
    struct wait_queue shared_line;
    struct wait_queue exclusive_line;
};

/* lock.c. Every lock that is held is counted. False past a limit. */
bool lock_count_one(uint32_t *payer);
void lock_uncount_one(uint32_t payer);

/* At the file's last close, when no lock that was taken through it is wanted any more. */
void lock_close_file(struct file *file);

/* record_lock.c */
struct lock *record_find_conflict(struct locks *locks, const struct lock *wanted);
bool record_owner_has_any(struct locks *locks, const struct lock *range);

/* Gives the range its type, which may be F_UNLCK. Changes nothing if it fails, with -ENOLCK. */
int record_set(struct locks *locks, const struct lock *wanted);

/* Closing any descriptor of a file drops all of the process's record locks on it. */
void lock_drop_records(struct vnode *vnode, const struct process *process);

/* lock_line.c. Returns what the handler should: REPLY_LATER, -EDEADLK or -ENOMEM. */
int64_t lock_line_join(struct caller *caller, struct locks *locks, const struct lock *wanted,
                       endpoint_t blocker);
void lock_line_leave(struct caller *caller);

/* The owner of `freed` has given up or weakened its locks in that range. */
void lock_line_wake(struct locks *locks, const struct lock *freed);

/* flock.c */
int64_t flock_set(struct caller *caller, struct file *file, int32_t type, bool may_wait);
void lock_drop_whole_file(struct file *file);

#endif
