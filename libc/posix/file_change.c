/* Changing a file's mode, owner, times and size. */
#include "probe.h"
#include "vfs_client.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>
#include <utime.h>

#define NS_PER_MICROSECOND      1000
#define MICROSECONDS_PER_SECOND 1000000

mode_t umask(mode_t mask)
{
    return (mode_t)ask_vfs_umask(ENDPOINT_VFS, (struct vfs_umask){.mode = mask});
}

int fchmodat(int directory, const char *path, mode_t mode, int flags)
{
    struct vfs_path arguments = {.directory = directory, .flags = (uint32_t)flags, .mode = mode};
    return (int)__vfs_result(ask_vfs_change_mode(ENDPOINT_VFS, arguments, __vfs_path(path)));
}

int chmod(const char *path, mode_t mode)
{
    return fchmodat(AT_FDCWD, path, mode, 0);
}

int fchmod(int descriptor, mode_t mode)
{
    struct vfs_path arguments = vfs_at_descriptor(descriptor);
    arguments.mode = mode;
    return (int)__vfs_result(ask_vfs_change_mode(ENDPOINT_VFS, arguments, NO_BUFFER));
}

static int set_owner(struct vfs_path where, struct buffer path, uid_t user, gid_t group)
{
    struct vfs_owner owner = {.path = where, .user = user, .group = group};
    return (int)__vfs_result(ask_vfs_change_owner(ENDPOINT_VFS, owner, path));
}

int fchownat(int directory, const char *path, uid_t user, gid_t group, int flags)
{
    struct vfs_path where = {.directory = directory, .flags = (uint32_t)flags};
    return set_owner(where, __vfs_path(path), user, group);
}

int chown(const char *path, uid_t user, gid_t group)
{
    return fchownat(AT_FDCWD, path, user, group, 0);
}

int lchown(const char *path, uid_t user, gid_t group)
{
    return fchownat(AT_FDCWD, path, user, group, AT_SYMLINK_NOFOLLOW);
}

int fchown(int descriptor, uid_t user, gid_t group)
{
    return set_owner(vfs_at_descriptor(descriptor), NO_BUFFER, user, group);
}

static struct vfs_time time_from(const struct timespec *times, int index)
{
    return times ? (struct vfs_time){.seconds = times[index].tv_sec,
                                     .nanoseconds = times[index].tv_nsec}
                 : (struct vfs_time){.nanoseconds = UTIME_NOW};
}

static int set_times(struct vfs_path where, struct buffer path, const struct timespec *times)
{
    if (times && !__can_read(times, 2 * sizeof *times)) {
        return (int)__vfs_result(-EFAULT);
    }
    struct vfs_times wanted = {
        .path = where, .accessed = time_from(times, 0), .modified = time_from(times, 1)};
    return (int)__vfs_result(ask_vfs_change_times(ENDPOINT_VFS, wanted, path));
}

int utimensat(int directory, const char *path, const struct timespec *times, int flags)
{
    struct vfs_path where = {.directory = directory, .flags = (uint32_t)flags};
    return set_times(where, __vfs_path(path), times);
}

int futimens(int descriptor, const struct timespec *times)
{
    return set_times(vfs_at_descriptor(descriptor), NO_BUFFER, times);
}

int utimes(const char *path, const struct timeval *times)
{
    if (times && !__can_read(times, 2 * sizeof *times)) {
        return (int)__vfs_result(-EFAULT);
    }
    struct timespec converted[2];
    for (int i = 0; times && i < 2; i++) {
        if (times[i].tv_usec < 0 || times[i].tv_usec >= MICROSECONDS_PER_SECOND) {
            return (int)__vfs_result(-EINVAL);
        }
        converted[i].tv_sec = times[i].tv_sec;
        converted[i].tv_nsec = times[i].tv_usec * NS_PER_MICROSECOND;
    }
    return utimensat(AT_FDCWD, path, times ? converted : NULL, 0);
}

int utime(const char *path, const struct utimbuf *times)
{
    if (!times) {
        return utimes(path, NULL);
    }
    if (!CAN_READ(times)) {
        return (int)__vfs_result(-EFAULT);
    }
    return utimes(path, (struct timeval[]){{.tv_sec = times->actime}, {.tv_sec = times->modtime}});
}

static int set_size(struct vfs_path where, struct buffer path, off_t size)
{
    union vfs_truncate_call call =
        vfs_truncate_call((struct vfs_truncate){.path = where, .size = size}, path);
    int64_t result = ipc_call(ENDPOINT_VFS, &call.message);
    if (result == -EFBIG) {
        __vfs_raise_after_write(call.reply);
    }
    return (int)__vfs_result(result);
}

int truncate(const char *path, off_t size)
{
    return set_size((struct vfs_path){.directory = AT_FDCWD}, __vfs_path(path), size);
}

int ftruncate(int descriptor, off_t size)
{
    return set_size(vfs_at_descriptor(descriptor), NO_BUFFER, size);
}
