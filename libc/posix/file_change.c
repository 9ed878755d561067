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
    struct message message = {.type = VFS_UMASK};
    PAYLOAD_AS(struct vfs_path, &message.payload)->mode = mask;
    return (mode_t)__vfs_call(&message);
}

int fchmodat(int directory, const char *path, mode_t mode, int flags)
{
    struct vfs_path arguments = {.directory = directory, .flags = (uint32_t)flags, .mode = mode};
    return (int)__vfs_call_on_path(VFS_CHANGE_MODE, arguments, path, VFS_NO_BUFFER);
}

int chmod(const char *path, mode_t mode)
{
    return fchmodat(AT_FDCWD, path, mode, 0);
}

int fchmod(int descriptor, mode_t mode)
{
    struct vfs_path arguments = {.directory = descriptor, .mode = mode};
    return (int)__vfs_call_on_descriptor(VFS_CHANGE_MODE, arguments, VFS_NO_BUFFER);
}

static struct message owner_request(int directory, uid_t user, gid_t group, int flags)
{
    struct message message = {.type = VFS_CHANGE_OWNER};
    *PAYLOAD_AS(struct vfs_owner, &message.payload) = (struct vfs_owner){
        .path = {.directory = directory, .flags = (uint32_t)flags}, .user = user, .group = group};
    return message;
}

int fchownat(int directory, const char *path, uid_t user, gid_t group, int flags)
{
    struct message message = owner_request(directory, user, group, flags);
    return __vfs_lend_path(&message, 0, path) ? -1 : (int)__vfs_call(&message);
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
    struct message message = owner_request(vfs_real_descriptor(descriptor), user, group, 0);
    return (int)__vfs_call(&message);
}

static struct vfs_time time_from(const struct timespec *times, int index)
{
    return times ? (struct vfs_time){.seconds = times[index].tv_sec,
                                     .nanoseconds = times[index].tv_nsec}
                 : (struct vfs_time){.nanoseconds = UTIME_NOW};
}

static struct message times_request(int directory, const struct timespec *times, int flags)
{
    struct message message = {.type = VFS_CHANGE_TIMES};
    *PAYLOAD_AS(struct vfs_times, &message.payload) = (struct vfs_times){
        .path = {.directory = directory, .flags = (uint32_t)flags},
        .accessed = time_from(times, 0),
        .modified = time_from(times, 1),
    };
    return message;
}

int utimensat(int directory, const char *path, const struct timespec *times, int flags)
{
    if (times && !__can_read(times, 2 * sizeof *times)) {
        return (int)__vfs_result(-EFAULT);
    }
    struct message message = times_request(directory, times, flags);
    return __vfs_lend_path(&message, 0, path) ? -1 : (int)__vfs_call(&message);
}

int futimens(int descriptor, const struct timespec *times)
{
    if (times && !__can_read(times, 2 * sizeof *times)) {
        return (int)__vfs_result(-EFAULT);
    }
    struct message message = times_request(vfs_real_descriptor(descriptor), times, 0);
    return (int)__vfs_call(&message);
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

static int set_size(struct message *message, int directory, off_t size)
{
    *PAYLOAD_AS(struct vfs_truncate, &message->payload) =
        (struct vfs_truncate){.path = {.directory = directory}, .size = size};
    int result = (int)__vfs_call(message);
    if (result < 0 && errno == EFBIG) {
        __vfs_raise_after_write(message);
    }
    return result;
}

int truncate(const char *path, off_t size)
{
    struct message message = {.type = VFS_TRUNCATE};
    return __vfs_lend_path(&message, 0, path) ? -1 : set_size(&message, AT_FDCWD, size);
}

int ftruncate(int descriptor, off_t size)
{
    return set_size(&(struct message){.type = VFS_TRUNCATE}, vfs_real_descriptor(descriptor), size);
}
