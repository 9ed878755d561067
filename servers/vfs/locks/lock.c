/* The request for either kind of lock, and the limits on them. */
#include "lock.h"

#include "servers/vfs/files/file.h"
#include "servers/vfs/process.h"
#include "servers/vfs/quota.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#define LOCK_LIMIT 16384 /* in the whole system */

static uint32_t lock_count;

bool lock_count_one(uint32_t *payer)
{
    if (lock_count == LOCK_LIMIT || !quota_take(QUOTA_LOCKS, 1, payer)) {
        return false;
    }
    lock_count++;
    return true;
}

void lock_uncount_one(uint32_t payer)
{
    quota_return(QUOTA_LOCKS, 1, payer);
    lock_count--;
}

static int64_t acquire(struct caller *caller, struct locks *locks, const struct lock *wanted,
                       bool may_wait)
{
    const struct lock *conflict =
        wanted->type == F_UNLCK ? NULL : record_find_conflict(locks, wanted);
    if (!conflict) {
        return record_set(locks, wanted);
    }
    return may_wait ? lock_line_join(caller, locks, wanted, conflict->owner) : -EAGAIN;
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
    lock->end =
        length == 0 ? LOCK_TO_THE_END : (uint64_t)start + (uint64_t)(length > 0 ? length : 0);
    return 0;
}

static int report_conflict(struct locks *locks, const struct lock *wanted, struct vfs_lock *report)
{
    if (wanted->type == F_UNLCK) {
        return -EINVAL;
    }
    const struct lock *held = record_find_conflict(locks, wanted);
    report->type = held ? held->type : F_UNLCK;
    if (held) {
        report->whence = SEEK_SET;
        report->start = (int64_t)held->start;
        report->length = held->end == LOCK_TO_THE_END ? 0 : (int64_t)(held->end - held->start);
        report->pid = held->pid;
    }
    return 0;
}

/* NULL without memory. */
static struct locks *use_locks(struct file *file)
{
    if (!file->vnode->locks) {
        file->vnode->locks = calloc(1, sizeof(struct locks));
    }
    struct locks *locks = file->vnode->locks;
    if (locks && !file->uses_locks) {
        file->uses_locks = true;
        locks->files++;
    }
    return locks;
}

void lock_close_file(struct file *file)
{
    lock_drop_whole_file(file);
    if (file->uses_locks && --file->vnode->locks->files == 0) {
        free(file->vnode->locks);
        file->vnode->locks = NULL;
    }
}

int64_t serve_vfs_lock(struct caller *caller, const struct vfs_lock *arguments,
                       struct vfs_lock *reply)
{
    int32_t command = arguments->command;
    int32_t type = arguments->type;
    struct file *file = caller_file(caller, arguments->descriptor);
    if (!file || (type != F_RDLCK && type != F_WRLCK && type != F_UNLCK)) {
        return file ? -EINVAL : -EBADF;
    }
    struct locks *locks = use_locks(file);
    if (!locks) {
        return -ENOLCK;
    }
    if (command == VFS_FLOCK || command == VFS_FLOCK_WAIT) {
        return flock_set(caller, file, type, command == VFS_FLOCK_WAIT);
    }
    struct lock wanted = {
        .owner = caller->process->endpoint, .pid = caller->process->pid, .type = type};
    int error = find_range(file, arguments, &wanted);
    if (error) {
        return error;
    }
    if (command == F_GETLK) {
        return report_conflict(locks, &wanted, reply);
    }
    if (command != F_SETLK && command != F_SETLKW) {
        return -EINVAL;
    }
    /* If another thread has closed it meanwhile, no close is left that would drop the lock. */
    if (descriptor_file(caller->process, arguments->descriptor) != file ||
        (type == F_RDLCK && !file_is_readable(file)) ||
        (type == F_WRLCK && !file_is_writable(file))) {
        return -EBADF;
    }
    return acquire(caller, locks, &wanted, command == F_SETLKW);
}
