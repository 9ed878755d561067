/* Opening, closing and duplicating descriptors, and what fcntl does to them. */
#include "interruptible.h"
#include "libc/thread/cancel.h"
#include "probe.h"
#include "vfs_client.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <unistd.h>

static int open_file(int directory, const char *path, int flags, va_list rest)
{
    struct vfs_path arguments = {
        .directory = directory,
        .flags = (uint32_t)flags,
        .mode = (flags & O_CREAT) ? va_arg(rest, unsigned) : 0,
    };
    union vfs_open_call call = vfs_open_call(arguments, __vfs_path(path));
    return (int)__vfs_result(__call_restartable(ENDPOINT_VFS, &call.message));
}

int openat(int directory, const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    int result = open_file(directory, path, flags, rest);
    va_end(rest);
    return result;
}

int open(const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    int result = open_file(AT_FDCWD, path, flags, rest);
    va_end(rest);
    return result;
}

int creat(const char *path, mode_t mode)
{
    return open(path, O_WRONLY | O_CREAT | O_TRUNC, mode);
}

int close(int descriptor)
{
    __cancel_test();
    return (int)__vfs_result(ask_vfs_close(ENDPOINT_VFS, (struct vfs_descriptor){descriptor}));
}

int fsync(int descriptor)
{
    __cancel_test();
    return (int)__vfs_result(ask_vfs_sync(ENDPOINT_VFS, (struct vfs_descriptor){descriptor}));
}

int fdatasync(int descriptor)
{
    return fsync(descriptor);
}

void sync(void)
{
    ask_vfs_sync_all(ENDPOINT_VFS);
}

static int duplicate(int descriptor, int target, int flags)
{
    struct vfs_duplicate arguments = {
        .descriptor = descriptor, .target = target, .flags = (uint32_t)flags};
    return (int)__vfs_result(ask_vfs_duplicate(ENDPOINT_VFS, arguments));
}

int dup(int descriptor)
{
    return fcntl(descriptor, F_DUPFD, 0);
}

int dup2(int descriptor, int target)
{
    return duplicate(descriptor, target, 0);
}

int dup3(int descriptor, int target, int flags)
{
    if (descriptor == target || (flags & ~O_CLOEXEC)) {
        return (int)__vfs_result(-EINVAL);
    }
    return duplicate(descriptor, target, flags);
}

int pipe2(int ends[2], int flags)
{
    if (!__can_write(ends, 2 * sizeof *ends)) {
        return (int)__vfs_result(-EFAULT);
    }
    union vfs_pipe_call call = vfs_pipe_call((struct vfs_pipe){.flags = (uint32_t)flags});
    if (__vfs_result(ipc_call(ENDPOINT_VFS, &call.message))) {
        return -1;
    }
    ends[0] = call.reply.reader;
    ends[1] = call.reply.writer;
    return 0;
}

int pipe(int ends[2])
{
    return pipe2(ends, 0);
}

static int lock_file(int descriptor, int command, struct flock *lock)
{
    if (command == F_GETLK ? !CAN_WRITE(lock) : !CAN_READ(lock)) {
        return (int)__vfs_result(-EFAULT);
    }
    struct vfs_lock wanted = {.descriptor = descriptor,
                              .command = command,
                              .type = lock->l_type,
                              .whence = lock->l_whence,
                              .start = lock->l_start,
                              .length = lock->l_len};
    union vfs_lock_call call = vfs_lock_call(wanted);
    bool waits = command == F_SETLKW || command == VFS_FLOCK_WAIT;
    int result =
        (int)__vfs_result((waits ? __call_restartable : ipc_call)(ENDPOINT_VFS, &call.message));
    if (result == 0 && command == F_GETLK) {
        lock->l_type = (short)call.reply.type;
        if (lock->l_type != F_UNLCK) {
            lock->l_whence = (short)call.reply.whence;
            lock->l_start = call.reply.start;
            lock->l_len = call.reply.length;
            lock->l_pid = (pid_t)call.reply.pid;
        }
    }
    return result;
}

int fcntl(int descriptor, int command, ...)
{
    va_list rest;
    va_start(rest, command);
    int result = 0;
    if (command == F_GETLK || command == F_SETLK || command == F_SETLKW) {
        result = lock_file(descriptor, command, va_arg(rest, struct flock *));
    } else {
        bool has_argument = command != F_GETFD && command != F_GETFL && command != F_GETOWN;
        struct vfs_control control = {
            .descriptor = descriptor,
            .command = (uint32_t)command,
            .value = has_argument ? va_arg(rest, int) : 0,
        };
        result = (int)__vfs_result(ask_vfs_file_control(ENDPOINT_VFS, control));
    }
    va_end(rest);
    return result;
}

int lockf(int descriptor, int command, off_t length)
{
    struct flock lock = {
        .l_type = command == F_ULOCK ? F_UNLCK : F_WRLCK, .l_whence = SEEK_CUR, .l_len = length};
    switch (command) {
    case F_LOCK:
        return lock_file(descriptor, F_SETLKW, &lock);
    case F_TLOCK:
    case F_ULOCK:
        return lock_file(descriptor, F_SETLK, &lock);
    case F_TEST:
        if (lock_file(descriptor, F_GETLK, &lock)) {
            return -1;
        }
        return (int)__vfs_result(lock.l_type == F_UNLCK ? 0 : -EACCES);
    default:
        return (int)__vfs_result(-EINVAL);
    }
}

int flock(int descriptor, int operation)
{
    struct flock lock = {.l_whence = SEEK_SET};
    switch (operation & ~LOCK_NB) {
    case LOCK_SH:
        lock.l_type = F_RDLCK;
        break;
    case LOCK_EX:
        lock.l_type = F_WRLCK;
        break;
    case LOCK_UN:
        lock.l_type = F_UNLCK;
        break;
    default:
        return (int)__vfs_result(-EINVAL);
    }
    return lock_file(descriptor, (operation & LOCK_NB) ? VFS_FLOCK : VFS_FLOCK_WAIT, &lock);
}
