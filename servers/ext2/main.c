/*
 * Serves vfs's requests, one at a time; work.h has what takes longer. A handler that replies with
 * attributes leaves that inode in its context instead, since the request may have more to do.
 */
#include "servers/ext2/acl.h"
#include "servers/ext2/directory.h"
#include "servers/ext2/transaction.h"
#include "servers/ext2/work.h"

#include <errno.h>
#include <riffle/component.h>
#include <string.h>

DECLARE_HANDLERS(FS, struct inode *);
DEFINE_DISPATCH(FS, fs);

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

/* For a request that begins by changing something. */
static int load_path_to_change(uint32_t directory, struct buffer name, uint32_t flags,
                               struct path *path)
{
    int error = transaction_step();
    return error ? error : load_path(directory, name, flags, path);
}

/* The name is gone by now, so a failure to free the inode is e2fsck's to mend, not the caller's. */
static void release_unless_kept(const struct inode *inode, uint32_t flags)
{
    if (inode->number != 0 && inode->disk.links == 0 && !(flags & FS_KEEP)) {
        struct inode orphan = *inode;
        orphan_finish(&orphan);
    }
}

int64_t serve_fs_lookup(struct inode *inode, const struct fs_inode *directory,
                        struct fs_attributes *, struct buffer name)
{
    struct path path;
    int error = load_path(directory->inode, name, 0, &path);
    return error ? error : names_look_up(&path.directory, &path.name, inode);
}

int64_t serve_fs_change(struct inode *inode, const struct fs_change *change, struct fs_attributes *)
{
    bool resizes = change->fields & FS_FIELD_SIZE;
    int error = transaction_step();
    if (!error) {
        error = resizes ? load_typed(change->inode, TYPE_REGULAR, inode)
                        : inode_load(change->inode, inode);
    }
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

int64_t serve_fs_create(struct inode *inode, const struct fs_create *create, struct fs_attributes *,
                        struct buffer name, struct buffer target)
{
    struct path path;
    int error = load_path_to_change(create->directory, name, create->flags, &path);
    return error ? error : names_create(&path.directory, &path.name, create, target, inode);
}

int64_t serve_fs_link(struct inode *inode, const struct fs_link *link, struct fs_attributes *,
                      struct buffer name)
{
    struct path path;
    int error = load_path_to_change(link->directory, name, link->flags, &path);
    if (!error) {
        error = inode_load(link->inode, inode);
    }
    return error ? error : names_link(&path.directory, &path.name, inode);
}

int64_t serve_fs_unlink(struct inode *inode, const struct fs_remove *remove, struct fs_attributes *,
                        struct buffer name)
{
    struct path path;
    int error = load_path_to_change(remove->directory, name, 0, &path);
    error = error ? error : names_unlink(&path.directory, &path.name, inode);
    if (!error) {
        release_unless_kept(inode, remove->flags);
    }
    return error;
}

int64_t serve_fs_remove_directory(struct inode *inode, const struct fs_remove *remove,
                                  struct fs_attributes *, struct buffer name)
{
    struct path path;
    int error = load_path_to_change(remove->directory, name, 0, &path);
    error = error ? error : names_remove_directory(&path.directory, &path.name, inode);
    if (!error) {
        release_unless_kept(inode, remove->flags);
    }
    return error;
}

int64_t serve_fs_rename(struct inode *replaced, const struct fs_rename *rename,
                        struct fs_attributes *, struct buffer name, struct buffer new_name)
{
    struct path from;
    struct path to;
    int error = load_path_to_change(rename->old_directory, name, rename->flags, &from);
    if (!error) {
        error = load_path(rename->new_directory, new_name, rename->flags, &to);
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

int64_t serve_fs_discard(struct inode *, const struct fs_inode *file)
{
    struct inode inode;
    int error = transaction_step();
    error = error ? error : inode_load(file->inode, &inode);
    return error || inode.disk.links != 0 ? error : orphan_finish(&inode);
}

int64_t serve_fs_note_access(struct inode *inode, const struct fs_inode *file,
                             struct fs_attributes *)
{
    int error = inode_load(file->inode, inode);
    if (!error) {
        attributes_note_access(inode);
    }
    return error;
}

int64_t serve_fs_read_link(struct inode *, const struct fs_inode *file, struct buffer room)
{
    struct inode link;
    int error = load_typed(file->inode, TYPE_SYMLINK, &link);
    return error ? error : file_read_target(&link, room);
}

int64_t serve_fs_read(struct inode *inode, const struct fs_transfer *transfer,
                      struct fs_attributes *, struct buffer bytes)
{
    int error = load_typed(transfer->inode, TYPE_REGULAR, inode);
    return error ? error : file_read(inode, transfer->offset, bytes);
}

int64_t serve_fs_write(struct inode *inode, const struct fs_transfer *transfer,
                       struct fs_attributes *, struct buffer bytes)
{
    int error = load_typed(transfer->inode, TYPE_REGULAR, inode);
    if (error) {
        return error;
    }
    inode->is_privileged = transfer->flags & FS_PRIVILEGED;
    inode->keeps_times = transfer->flags & FS_SAME_TIMES;
    uint64_t offset = transfer->flags & FS_APPEND ? inode_size(inode) : transfer->offset;
    return file_write(inode, offset, bytes);
}

int64_t serve_fs_read_directory(struct inode *, const struct fs_transfer *transfer,
                                struct fs_position *position, struct buffer entries)
{
    struct inode directory;
    int error = load_typed(transfer->inode, TYPE_DIRECTORY, &directory);
    position->next = transfer->offset;
    return error ? error : directory_list(&directory, &position->next, entries);
}

/* A file that has been removed counts as freed, since whoever needs its space will wait for it. */
int64_t serve_fs_statistics(struct inode *, struct fs_statistics *statistics)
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

int64_t serve_fs_mount(struct inode *root, struct fs_attributes *)
{
    int error = volume_mount();
    return error ? error : inode_load(ROOT_INODE, root);
}

int64_t serve_fs_unmount(struct inode *, const struct fs_inode *)
{
    return volume_unmount();
}

int64_t serve_fs_sync(struct inode *)
{
    return transaction_commit();
}

int64_t serve_fs_attributes(struct inode *inode, const struct fs_inode *file,
                            struct fs_attributes *)
{
    return inode_load(file->inode, inode);
}

int64_t serve_fs_check_acl(struct inode *, const struct fs_asker *asker, struct buffer groups)
{
    return acl_check(asker, groups);
}

int64_t serve_fs_work(struct inode *)
{
    work_advance();
    return 0;
}

int64_t serve_fs_await_cuts(struct inode *)
{
    return orphans_are_being_cut() ? FS_BUSY : 0;
}

/* Whoever needs the room that is being freed gets FS_BUSY instead. */
int64_t serve_fs_is_freeing(struct inode *)
{
    return false;
}

static bool suits_phase(uint32_t type)
{
    return volume.phase == PHASE_MOUNTED || type == FS_MOUNT ||
           (type == FS_UNMOUNT && volume.phase == PHASE_UNMOUNTING);
}

static int64_t call(const struct message *request, struct payload *reply)
{
    if (!suits_phase(request->type) && fs_admit(request) == 0) {
        return -ENODEV;
    }
    struct inode inode;
    inode.number = 0;
    int64_t result = fs_dispatch(&inode, request, reply);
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
