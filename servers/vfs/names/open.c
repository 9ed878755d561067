/* Opening a file. The descriptor is reserved first, so that nothing is created or cut in vain. */
#include "create.h"
#include "live.h"
#include "servers/vfs/devices/devfs.h"
#include "servers/vfs/files/file.h"
#include "servers/vfs/files/long_transfer.h"
#include "servers/vfs/files/regular.h"
#include "servers/vfs/quota.h"
#include "servers/vfs/release/copy.h"
#include "servers/vfs/streams/pipe.h"
#include "servers/vfs/streams/relay.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static enum last_link last_link_for(uint32_t flags)
{
    if ((flags & O_CREAT) && (flags & (O_EXCL | O_NOFOLLOW))) {
        return LINK_ENTRY;
    }
    if (flags & O_CREAT) {
        return LINK_CREATE;
    }
    return (flags & O_NOFOLLOW) ? LINK_KEEP : LINK_FOLLOW;
}

static unsigned access_wanted(uint32_t flags)
{
    unsigned wanted = (flags & O_ACCMODE) == O_WRONLY ? 0 : R_OK;
    return (flags & O_ACCMODE) != O_RDONLY || (flags & O_TRUNC) ? wanted | W_OK : wanted;
}

static bool could_overwrite(uint32_t flags)
{
    return (flags & O_TRUNC) || ((flags & O_ACCMODE) != O_RDONLY && !(flags & O_APPEND));
}

/* A folder is opened anew, or its listing would start wherever the descriptor's has got to. */
static bool is_duplicate(const struct path *path)
{
    return path->descriptor && !S_ISDIR(path->attributes.mode);
}

/* As on the BSDs, /dev/fd/N is a dup, so it can't give more access than the descriptor has. */
static int duplicate(struct caller *caller, struct file *original, uint32_t flags)
{
    if (((flags & O_ACCMODE) != O_WRONLY && !file_is_readable(original)) ||
        ((flags & O_ACCMODE) != O_RDONLY && !file_is_writable(original))) {
        return -EACCES;
    }
    original->references++;
    caller->wait.opening = original;
    return 0;
}

static int prepare_existing(struct path *path, uint32_t flags)
{
    uint32_t mode = path->attributes.mode;
    unsigned wanted = access_wanted(flags);
    if ((flags & O_CREAT) && (flags & O_EXCL)) {
        return -EEXIST;
    }
    if (((flags & O_DIRECTORY) || path->ends_in_slash) && !S_ISDIR(mode)) {
        return -ENOTDIR;
    }
    if (S_ISLNK(mode)) {
        return -ELOOP;
    }
    if (S_ISDIR(mode) && ((wanted & W_OK) || (flags & O_CREAT))) {
        return -EISDIR;
    }
    if (is_duplicate(path)) {
        return 0;
    }
    int error = access_check(path->credentials, &path->attributes, wanted);
    if (!error && (path->attributes.properties & FS_APPEND_ONLY) && could_overwrite(flags)) {
        return -EPERM;
    }
    if (!error && (wanted & W_OK)) {
        error = copy_to_disk(&path->node, flags & O_TRUNC ? 0 : WHOLE_FILE);
    }
    if (!error && S_ISREG(mode) && (flags & O_TRUNC)) {
        error = long_transfer_is_writing(path->node) ? -EAGAIN : regular_truncate(path, 0);
    }
    return error;
}

static int find_or_create(struct path *path, const struct vfs_path *arguments, struct buffer text)
{
    bool may_create = arguments->flags & O_CREAT;
    if ((arguments->flags & O_ACCMODE) == O_ACCMODE ||
        (may_create && (arguments->flags & O_DIRECTORY))) {
        return -EINVAL;
    }
    int error = path_walk(path, arguments->directory, text);
    error = error ? error : path_follow_descriptor(path);
    if (error) {
        return error;
    }
    if (may_create && path->ends_in_slash && path->last_name == NAME_ORDINARY) {
        return -EISDIR;
    }
    if (path->exists) {
        return prepare_existing(path, arguments->flags);
    }
    if (!may_create) {
        return -ENOENT;
    }
    error = create_file(path, S_IFREG | (arguments->mode & PERMISSION_BITS), NO_BUFFER);
    /* The host may have made it just now. */
    return error == -EEXIST && !(arguments->flags & O_EXCL) ? -ESTALE : error;
}

/* Leaves the file in the caller's record, which releases it if the request goes no further. */
static int begin_opening(struct caller *caller, const struct vfs_path *arguments,
                         struct buffer text)
{
    uint32_t flags = arguments->flags;
    struct path path = {.process = caller->process, .last_link = last_link_for(flags)};
    int error = quota_allows(QUOTA_FILES, 1) ? find_or_create(&path, arguments, text) : -ENFILE;
    if (error) {
        return error;
    }
    if (is_duplicate(&path)) {
        return duplicate(caller, path.descriptor, flags);
    }
    struct file *file = file_create(path.node, path.attributes.mode, flags);
    if (!file) {
        return -ENOMEM;
    }
    error = live_open(path.node, path.credentials, flags);
    if (error) {
        live_name_successor(&path.entry);
        file_release(file);
        return error;
    }
    caller->wait.opening = file;
    if (S_ISREG(file->type) || S_ISDIR(file->type)) {
        return 0;
    }
    if (S_ISFIFO(file->type) && relay_wants_fifo(caller, file)) {
        return relay_take_fifo(caller, file, &path.entry);
    }
    return S_ISFIFO(file->type) ? pipe_open(file) : devfs_open(&path, file, flags);
}

int64_t serve_vfs_open(struct caller *caller, const struct vfs_path *arguments, struct buffer text)
{
    caller->wait.ignores_signals = false; /* it may go on to wait for a FIFO's partner */
    int number = descriptor_reserve(caller->process, 0);
    if (number < 0) {
        return number;
    }
    int error = caller->wait.opening ? 0 : begin_opening(caller, arguments, text);
    for (int attempt = 1; error == -ESTALE && attempt < LIVE_ATTEMPTS; attempt++) {
        error = begin_opening(caller, arguments, text);
    }
    struct file *file = caller->wait.opening;
    if (error || !file) {
        return error == -EAGAIN ? long_transfer_await(caller) : error;
    }
    int64_t unfinished = caller->wait.relay_lane ? relay_await_opening(caller, file) : 0;
    if (unfinished) {
        return unfinished;
    }
    /* A file with other references is one that /dev/stdin and its like have passed on. */
    if (S_ISFIFO(file->type) && file->references == 1 && !file->relay &&
        pipe_awaits_partner(file)) {
        return wait_on(caller, file->waiters);
    }
    caller->wait.opening = NULL;
    descriptor_install(caller->process, number, file, arguments->flags);
    return number;
}
