/* The requests that read or change what an inode says of its file. */
#include "servers/vfs/files/file.h"
#include "servers/vfs/files/long_transfer.h"
#include "servers/vfs/files/regular.h"
#include "servers/vfs/streams/relay.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define NS_PER_SECOND 1000000000
#define LATEST_SECOND (INT64_MAX / NS_PER_SECOND - 1)

/* stdio sizes its buffers by this, and every call costs several context switches. */
#define PREFERRED_TRANSFER 16384

int64_t serve_vfs_access(struct caller *caller, const struct vfs_path *arguments,
                         struct buffer text)
{
    if ((arguments->flags & ~(uint32_t)(AT_EACCESS | AT_SYMLINK_NOFOLLOW)) ||
        (arguments->mode & ~(uint32_t)(R_OK | W_OK | X_OK))) {
        return -EINVAL;
    }
    struct credentials who = caller->process->credentials;
    if (!(arguments->flags & AT_EACCESS)) {
        who.user = caller->process->real_user;
        who.group = caller->process->real_group;
    }
    struct path path = {
        .process = caller->process,
        .credentials = &who,
        .last_link = (arguments->flags & AT_SYMLINK_NOFOLLOW) ? LINK_KEEP : LINK_FOLLOW,
    };
    int error = path_find(&path, arguments->directory, text);
    return error ? error : access_check(&who, &path.attributes, arguments->mode);
}

static struct timespec to_timespec(int64_t ns)
{
    int64_t seconds = (ns / NS_PER_SECOND) - (ns % NS_PER_SECOND < 0);
    return (struct timespec){.tv_sec = seconds, .tv_nsec = ns - (seconds * NS_PER_SECOND)};
}

int64_t serve_vfs_status(struct caller *caller, const struct vfs_path *arguments,
                         struct buffer text, struct buffer room)
{
    struct file *relayed = relay_named(caller, arguments, text);
    int64_t unfinished = relayed ? relay_refresh(caller, relayed) : 0;
    if (unfinished) {
        return unfinished;
    }
    struct path path;
    const struct fs_attributes *attributes = &path.attributes;
    int error = path_find_requested(&path, caller, arguments, text);
    error = error ? error : node_exact_attributes(path.node, &path.attributes);
    if (error) {
        return error;
    }
    struct stat status;
    memset(&status, 0, sizeof status);
    status.st_dev = path.node.mount + 1;
    status.st_ino = path.node.inode;
    status.st_mode = attributes->mode;
    status.st_nlink = attributes->links;
    status.st_uid = attributes->user;
    status.st_gid = attributes->group;
    if (S_ISCHR(attributes->mode) || S_ISBLK(attributes->mode)) {
        status.st_rdev = attributes->device;
    } else {
        status.st_size = (off_t)attributes->size;
    }
    status.st_blksize = PREFERRED_TRANSFER;
    status.st_blocks = attributes->sectors;
    status.st_atim = to_timespec(attributes->access_ns);
    status.st_mtim = to_timespec(attributes->modify_ns);
    status.st_ctim = to_timespec(attributes->change_ns);
    return buffer_write(room, 0, &status, sizeof status);
}

int64_t serve_vfs_read_link(struct caller *caller, const struct vfs_path *arguments,
                            struct buffer text, struct buffer target)
{
    struct path path;
    int error = target.size == 0 ? -EINVAL : path_find_requested(&path, caller, arguments, text);
    if (error) {
        return error;
    }
    return S_ISLNK(path.attributes.mode) ? node_read_link(path.node, target) : -EINVAL;
}

int64_t serve_vfs_change_mode(struct caller *caller, const struct vfs_path *arguments,
                              struct buffer text)
{
    const struct credentials *who = &caller->process->credentials;
    struct path path;
    int error = path_find_requested(&path, caller, arguments, text);
    if (error) {
        return error;
    }
    if (S_ISLNK(path.attributes.mode)) {
        return -EOPNOTSUPP;
    }
    if (!access_owns(who, &path.attributes) || access_is_sealed(&path.attributes)) {
        return -EPERM;
    }
    uint32_t mode = arguments->mode & PERMISSION_BITS;
    if (!access_may_set_group_id(who, path.attributes.group)) {
        mode &= ~(uint32_t)S_ISGID;
    }
    return node_change(
        path.node,
        (struct fs_change){.fields = FS_FIELD_MODE, .mode = mode, .flags = access_privilege(who)});
}

static bool may_change_owner(const struct credentials *who, const struct fs_attributes *file,
                             const struct fs_change *change)
{
    return access_is_root(who) ||
           (who->user == file->user && change->user == file->user &&
            (change->group == file->group || access_in_group(who, change->group)));
}

int64_t serve_vfs_change_owner(struct caller *caller, const struct vfs_owner *arguments,
                               struct buffer text)
{
    struct path path;
    int error = path_find_requested(&path, caller, &arguments->path, text);
    if (error) {
        return error;
    }
    const struct fs_attributes *file = &path.attributes;
    const struct credentials *who = &caller->process->credentials;
    uint32_t mode = S_ISDIR(file->mode) ? file->mode : access_without_set_id(who, file);
    struct fs_change change = {
        .fields = FS_FIELD_USER | FS_FIELD_GROUP | FS_FIELD_MODE,
        .user = arguments->user == VFS_SAME_ID ? file->user : arguments->user,
        .group = arguments->group == VFS_SAME_ID ? file->group : arguments->group,
        .mode = mode & PERMISSION_BITS,
    };
    bool is_idle =
        arguments->user == VFS_SAME_ID && arguments->group == VFS_SAME_ID && mode == file->mode;
    if ((file->properties & FS_IMMUTABLE) || (access_is_sealed(file) && !is_idle)) {
        return -EPERM;
    }
    if (may_change_owner(who, file, &change)) {
        return node_change(path.node, change);
    }
    return is_idle ? 0 : -EPERM;
}

static bool is_valid_time(struct vfs_time time)
{
    return time.nanoseconds == UTIME_NOW || time.nanoseconds == UTIME_OMIT ||
           (time.nanoseconds >= 0 && time.nanoseconds < NS_PER_SECOND);
}

static int64_t to_ns(struct vfs_time time)
{
    if (time.nanoseconds == UTIME_NOW || time.nanoseconds == UTIME_OMIT) {
        return FS_TIME_NOW;
    }
    int64_t seconds = time.seconds > LATEST_SECOND ? LATEST_SECOND : time.seconds;
    seconds = seconds < -LATEST_SECOND ? -LATEST_SECOND : seconds;
    return (seconds * NS_PER_SECOND) + time.nanoseconds;
}

/* Whoever may write to a file may set both of its times to now. */
static int check_new_times(const struct credentials *who, const struct fs_attributes *file,
                           const struct vfs_times *times)
{
    if (times->accessed.nanoseconds != UTIME_NOW || times->modified.nanoseconds != UTIME_NOW) {
        return access_owns(who, file) && !access_is_sealed(file) ? 0 : -EPERM;
    }
    if (file->properties & FS_IMMUTABLE) {
        return -EPERM;
    }
    return access_owns(who, file) ? 0 : access_check(who, file, W_OK);
}

int64_t serve_vfs_change_times(struct caller *caller, const struct vfs_times *times,
                               struct buffer text)
{
    const struct credentials *who = &caller->process->credentials;
    if (times->accessed.nanoseconds == UTIME_OMIT && times->modified.nanoseconds == UTIME_OMIT) {
        return 0;
    }
    struct path path;
    int error = path_find_requested(&path, caller, &times->path, text);
    if (error || !is_valid_time(times->accessed) || !is_valid_time(times->modified)) {
        return error ? error : -EINVAL;
    }
    struct fs_change change = {
        .fields = (times->accessed.nanoseconds == UTIME_OMIT ? 0 : FS_FIELD_ACCESS_TIME) |
                  (times->modified.nanoseconds == UTIME_OMIT ? 0 : FS_FIELD_MODIFY_TIME),
        .access_ns = to_ns(times->accessed),
        .modify_ns = to_ns(times->modified),
    };
    error = check_new_times(who, &path.attributes, times);
    return error ? error : node_change(path.node, change);
}

static int check_truncation(const struct path *path)
{
    if (path->file) {
        return S_ISREG(path->attributes.mode) && file_is_writable(path->file) ? 0 : -EINVAL;
    }
    if (!S_ISREG(path->attributes.mode)) {
        return S_ISDIR(path->attributes.mode) ? -EISDIR : -EINVAL;
    }
    return access_check(&path->process->credentials, &path->attributes, W_OK);
}

int64_t serve_vfs_truncate(struct caller *caller, const struct vfs_truncate *arguments,
                           struct vfs_written *reply, struct buffer text)
{
    int64_t size = arguments->size;
    struct file *relayed = relay_named(caller, &arguments->path, text);
    if (relayed) {
        return relay_truncate(caller, relayed, size, reply);
    }
    struct path path;
    int error = size < 0 ? -EINVAL : path_find_requested(&path, caller, &arguments->path, text);
    error = error ? error : check_truncation(&path);
    if (error || access_is_sealed(&path.attributes)) {
        return error ? error : -EPERM;
    }
    if (long_transfer_is_writing(path.node)) {
        return long_transfer_await(caller);
    }
    if ((uint64_t)size > path.attributes.size &&
        (uint64_t)size > caller->process->file_size_limit) {
        reply->signal = SIGXFSZ;
        return -EFBIG;
    }
    return regular_truncate(&path, (uint64_t)size);
}
