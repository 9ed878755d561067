/*
 * Serves vfs's requests, one at a time; work.h has what takes longer. A handler checks its request,
 * and leaves in `inode` whatever the reply is to describe.
 */
#include "servers/ext2/acl.h"
#include "servers/ext2/directory.h"
#include "servers/ext2/transaction.h"
#include "servers/ext2/work.h"

#include <errno.h>
#include <riffle/component.h>
#include <string.h>

static int read_name(struct buffer buffer, struct name *name)
{
    if (buffer.size == 0 || buffer.size > FS_NAME_MAX) {
        return buffer.size ? -ENAMETOOLONG : -ENOENT;
    }
    name->length = buffer.size;
    int error = buffer_read(buffer, 0, name->text, name->length);
    if (error) {
        return error;
    }
    return memchr(name->text, '/', name->length) || memchr(name->text, '\0', name->length) ? -EINVAL
                                                                                           : 0;
}

static int load_typed(uint32_t number, enum file_type type, struct inode *inode)
{
    int error = inode_load(number, inode);
    if (error || inode_type(inode) == type) {
        return error;
    }
    if (type == TYPE_DIRECTORY) {
        return -ENOTDIR;
    }
    return type == TYPE_REGULAR && inode_type(inode) == TYPE_DIRECTORY ? -EISDIR : -EINVAL;
}

/* A directory that can still hold names, and a name for it. */
struct path {
    struct inode directory;
    struct name name;
};

static int load_path(uint32_t directory, struct buffer name, uint32_t flags, struct path *path)
{
    int error = load_typed(directory, TYPE_DIRECTORY, &path->directory);
    if (error) {
        return error;
    }
    path->directory.is_privileged = flags & FS_PRIVILEGED;
    error = path->directory.disk.links == 0 ? -ENOENT : read_name(name, &path->name);
    if (error || is_dot_name(path->name.text, path->name.length)) {
        return error;
    }
    return survey_holds(directory) ? FS_BUSY : conversion_prepare(&path->directory);
}

/* The name is gone by now, so a failure to free the inode is e2fsck's to mend, not the caller's. */
static void release_unless_kept(const struct inode *inode, uint32_t flags)
{
    if (inode->number != 0 && inode->disk.links == 0 && !(flags & FS_KEEP)) {
        struct inode orphan = *inode;
        orphan_finish(&orphan);
    }
}

static int serve_look_up(const struct message *request, struct inode *inode)
{
    uint32_t directory = PAYLOAD_AS(const struct fs_inode, &request->payload)->inode;
    struct path path;
    int error = load_path(directory, request->buffers[0], 0, &path);
    return error ? error : names_look_up(&path.directory, &path.name, inode);
}

static int serve_change(const struct message *request, struct inode *inode)
{
    const struct fs_change *change = PAYLOAD_AS(const struct fs_change, &request->payload);
    bool resizes = change->fields & FS_FIELD_SIZE;
    int error =
        resizes ? load_typed(change->inode, TYPE_REGULAR, inode) : inode_load(change->inode, inode);
    if (error) {
        return error;
    }
    inode->is_privileged = change->flags & FS_PRIVILEGED;
    error = resizes ? file_resize(inode, change->size) : 0;
    if (!error && (change->fields & FS_FIELD_MODE)) {
        error = acl_follow_mode(inode, change->mode);
    }
    if (!error) {
        attributes_change(inode, change);
        attributes_touch(inode, TIME_CHANGE);
        error = resizes && orphan_is_being_cut(inode) ? FS_CUT_GOES_ON : 0;
    }
    return inode_store(inode) ? -EIO : error;
}

static int serve_create(const struct message *request, struct inode *inode)
{
    const struct fs_create *create = PAYLOAD_AS(const struct fs_create, &request->payload);
    struct path path;
    int error = load_path(create->directory, request->buffers[0], create->flags, &path);
    return error ? error
                 : names_create(&path.directory, &path.name, create, request->buffers[1], inode);
}

static int serve_link(const struct message *request, struct inode *inode)
{
    const struct fs_link *link = PAYLOAD_AS(const struct fs_link, &request->payload);
    struct path path;
    int error = load_path(link->directory, request->buffers[0], link->flags, &path);
    if (!error) {
        error = inode_load(link->inode, inode);
    }
    return error ? error : names_link(&path.directory, &path.name, inode);
}

static int serve_remove(const struct message *request, struct inode *inode)
{
    const struct fs_remove *remove = PAYLOAD_AS(const struct fs_remove, &request->payload);
    struct path path;
    int error = load_path(remove->directory, request->buffers[0], 0, &path);
    if (error) {
        return error;
    }
    error = request->type == FS_UNLINK ? names_unlink(&path.directory, &path.name, inode)
                                       : names_remove_directory(&path.directory, &path.name, inode);
    if (!error) {
        release_unless_kept(inode, remove->flags);
    }
    return error;
}

static int serve_rename(const struct message *request, struct inode *replaced)
{
    const struct fs_rename *rename = PAYLOAD_AS(const struct fs_rename, &request->payload);
    struct path from;
    struct path to;
    int error = load_path(rename->old_directory, request->buffers[0], rename->flags, &from);
    if (!error) {
        error = load_path(rename->new_directory, request->buffers[1], rename->flags, &to);
    }
    if (error) {
        return error;
    }
    bool is_within = rename->old_directory == rename->new_directory;
    error = names_rename(&from.directory, &from.name, is_within ? &from.directory : &to.directory,
                         &to.name, replaced);
    if (!error) {
        release_unless_kept(replaced, rename->flags);
    }
    return error;
}

static int serve_release(const struct message *request)
{
    struct inode inode;
    int error = inode_load(PAYLOAD_AS(const struct fs_inode, &request->payload)->inode, &inode);
    return error || inode.disk.links != 0 ? error : orphan_finish(&inode);
}

static int serve_note_access(const struct message *request, struct inode *inode)
{
    int error = inode_load(PAYLOAD_AS(const struct fs_inode, &request->payload)->inode, inode);
    if (!error) {
        attributes_note_access(inode);
    }
    return error;
}

static int64_t serve_read_link(const struct message *request)
{
    uint32_t number = PAYLOAD_AS(const struct fs_inode, &request->payload)->inode;
    struct inode link;
    int error = load_typed(number, TYPE_SYMLINK, &link);
    return error ? error : file_read_target(&link, request->buffers[0]);
}

static int64_t serve_transfer(const struct message *request, struct inode *inode)
{
    const struct fs_transfer *transfer = PAYLOAD_AS(const struct fs_transfer, &request->payload);
    int error = load_typed(transfer->inode, TYPE_REGULAR, inode);
    if (error) {
        return error;
    }
    if (request->type == FS_READ) {
        return file_read(inode, transfer->offset, request->buffers[0]);
    }
    inode->is_privileged = transfer->flags & FS_PRIVILEGED;
    inode->keeps_times = transfer->flags & FS_SAME_TIMES;
    uint64_t offset = transfer->flags & FS_APPEND ? inode_size(inode) : transfer->offset;
    return file_write(inode, offset, request->buffers[0]);
}

static int64_t serve_read_directory(const struct message *request, struct fs_position *position)
{
    const struct fs_transfer *transfer = PAYLOAD_AS(const struct fs_transfer, &request->payload);
    struct inode directory;
    int error = load_typed(transfer->inode, TYPE_DIRECTORY, &directory);
    position->next = transfer->offset;
    return error ? error : directory_list(&directory, &position->next, request->buffers[0]);
}

/* A file that has been removed counts as freed, since whoever needs its space will wait for it. */
static int serve_statistics(struct fs_statistics *statistics)
{
    struct doomed doomed = orphans_doomed();
    uint64_t free_blocks = (uint64_t)volume.super.free_blocks + doomed.blocks;
    *statistics = (struct fs_statistics){
        .blocks = volume.super.blocks,
        .free_blocks = free_blocks,
        .available_blocks = free_blocks - smaller(free_blocks, volume.super.reserved_blocks),
        .inodes = volume.super.inodes,
        .free_inodes = volume.super.free_inodes + doomed.inodes,
        .block_size = volume.block_size,
        .name_max = FS_NAME_MAX,
    };
    return 0;
}

static int serve_mount(struct inode *root)
{
    int error = volume_mount();
    return error ? error : inode_load(ROOT_INODE, root);
}

/* The requests that begin by changing something. */
static int serve_step(const struct message *request, struct inode *inode)
{
    int error = transaction_step();
    if (error) {
        return error;
    }
    switch (request->type) {
    case FS_CHANGE:
        return serve_change(request, inode);
    case FS_CREATE:
        return serve_create(request, inode);
    case FS_LINK:
        return serve_link(request, inode);
    case FS_RENAME:
        return serve_rename(request, inode);
    case FS_RELEASE:
        return serve_release(request);
    default:
        return serve_remove(request, inode);
    }
}

static int64_t serve(const struct message *request, struct payload *reply, struct inode *inode)
{
    switch (request->type) {
    case FS_MOUNT:
        return serve_mount(inode);
    case FS_UNMOUNT:
        return volume_unmount();
    case FS_SYNC:
        return transaction_commit();
    case FS_WORK:
        work_advance();
        return 0;
    case FS_AWAIT_CUTS:
        return orphans_are_being_cut() ? FS_BUSY : 0;
    case FS_STATISTICS:
        return serve_statistics(PAYLOAD_AS(struct fs_statistics, reply));
    case FS_LOOKUP:
        return serve_look_up(request, inode);
    case FS_ATTRIBUTES:
        return inode_load(PAYLOAD_AS(const struct fs_inode, &request->payload)->inode, inode);
    case FS_NOTE_ACCESS:
        return serve_note_access(request, inode);
    case FS_CHECK_ACL:
        return acl_check(PAYLOAD_AS(const struct fs_asker, &request->payload), request->buffers[0]);
    case FS_READ_LINK:
        return serve_read_link(request);
    case FS_READ:
    case FS_WRITE:
        return serve_transfer(request, inode);
    case FS_READ_DIRECTORY:
        return serve_read_directory(request, PAYLOAD_AS(struct fs_position, reply));
    case FS_CHANGE:
    case FS_CREATE:
    case FS_LINK:
    case FS_UNLINK:
    case FS_REMOVE_DIRECTORY:
    case FS_RENAME:
    case FS_RELEASE:
        return serve_step(request, inode);
    default:
        return -ENOSYS;
    }
}

static bool suits_phase(uint32_t type)
{
    return volume.phase == PHASE_MOUNTED || type == FS_MOUNT ||
           (type == FS_UNMOUNT && volume.phase == PHASE_UNMOUNTING);
}

static int64_t call(const struct message *request, struct payload *reply)
{
    if (request->sender != ENDPOINT_VFS) {
        return -EPERM;
    }
    if (!suits_phase(request->type)) {
        return -ENODEV;
    }
    struct inode inode;
    inode.number = 0;
    int64_t result = serve(request, reply, &inode);
    if (result == -ENOSPC && work_may_free_space()) {
        result = FS_BUSY;
    }
    if (volume.owes_commit) {
        volume.owes_commit = false;
        int error = volume.phase == PHASE_MOUNTED ? transaction_commit() : 0;
        result = result >= 0 && error ? error : result;
    }
    if (result >= 0 && inode.number != 0) {
        attributes_get(&inode, PAYLOAD_AS(struct fs_attributes, reply));
    }
    /* vfs has nobody else to serve before the disk is mounted, or once it is being unmounted. */
    if (result == FS_BUSY && volume.phase != PHASE_MOUNTED) {
        component_request_slice();
        return REPLY_LATER;
    }
    work_schedule(result);
    return result;
}

static void slice(void)
{
    if (volume.phase == PHASE_MOUNTED || volume.phase == PHASE_UNMOUNTED) {
        work_slice();
        return;
    }
    struct message held = {.sender = ENDPOINT_VFS,
                           .type = volume.phase == PHASE_UNMOUNTING ? FS_UNMOUNT : FS_MOUNT};
    struct payload reply = {.words = {0}};
    int64_t result = call(&held, &reply);
    if (result != REPLY_LATER) {
        ipc_reply(ENDPOINT_VFS, result, &reply);
    }
}

const struct component component = {.call = call, .timer = work_timer, .slice = slice};
