/* Serves vfs's requests. Each mount is another root among the same inodes and pages. */
#include "tmpfs.h"

#include <errno.h>
#include <sys/stat.h>

DEFINE_DISPATCH(FS, fs);

#define ROOT_MODE (S_IFDIR | S_ISVTX | S_IRWXU | S_IRWXG | S_IRWXO)

int64_t serve_fs_mount(const struct message *, struct fs_attributes *reply)
{
    struct inode *root = inode_create(&(struct fs_create){.mode = ROOT_MODE}, 0);
    if (!root) {
        return -ENOSPC;
    }
    root->attributes.links = 2;
    *reply = attributes_tell(&root->attributes);
    return 0;
}

int64_t serve_fs_statistics(const struct message *, struct fs_statistics *reply)
{
    uint32_t free_pages = store.page_count - store.pages_used + sweep_waiting_pages();
    *reply = (struct fs_statistics){.blocks = store.page_count,
                                    .free_blocks = free_pages,
                                    .available_blocks = free_pages,
                                    .inodes = store.record_count - 1,
                                    .free_inodes = inode_free_count(),
                                    .block_size = PAGE_BYTES,
                                    .name_max = FS_NAME_MAX};
    return 0;
}

static int64_t describe(const struct inode *inode, int64_t result, struct fs_attributes *reply)
{
    *reply = attributes_tell(&inode->attributes);
    return result;
}

int64_t serve_fs_unmount(const struct message *, const struct fs_inode *file)
{
    struct inode *inode = inode_find(file->inode);
    if (!inode) {
        return -ENOENT;
    }
    sweep_add_volume(&store.inodes[inode->volume]);
    return 0;
}

int64_t serve_fs_discard(const struct message *, const struct fs_inode *file)
{
    struct inode *inode = inode_find(file->inode);
    if (!inode) {
        return -ENOENT;
    }
    if (inode->attributes.links == 0) {
        inode_free(inode);
    }
    return 0;
}

int64_t serve_fs_attributes(const struct message *, const struct fs_inode *file,
                            struct fs_attributes *reply)
{
    struct inode *inode = inode_find(file->inode);
    if (!inode) {
        return -ENOENT;
    }
    return describe(inode, 0, reply);
}

int64_t serve_fs_change(const struct message *, const struct fs_change *change,
                        struct fs_attributes *reply)
{
    struct inode *inode = inode_find(change->inode);
    if (!inode) {
        return -ENOENT;
    }
    return describe(inode, inode_change(inode, change), reply);
}

int64_t serve_fs_note_access(const struct message *, const struct fs_inode *file,
                             struct fs_attributes *reply)
{
    struct inode *inode = inode_find(file->inode);
    if (!inode) {
        return -ENOENT;
    }
    inode_note_access(inode);
    return describe(inode, 0, reply);
}

int64_t serve_fs_read_link(const struct message *, const struct fs_inode *file, struct buffer room)
{
    struct inode *inode = inode_find(file->inode);
    if (!inode) {
        return -ENOENT;
    }
    return S_ISLNK(inode->attributes.mode) ? contents_read(inode, 0, room) : -EINVAL;
}

int64_t serve_fs_read(const struct message *, const struct fs_transfer *transfer,
                      struct fs_attributes *reply, struct buffer bytes)
{
    struct inode *inode = inode_find(transfer->inode);
    if (!inode || !S_ISREG(inode->attributes.mode)) {
        return inode ? -EINVAL : -ENOENT;
    }
    inode_note_access(inode);
    return describe(inode, contents_read(inode, transfer->offset, bytes), reply);
}

int64_t serve_fs_write(const struct message *, const struct fs_transfer *transfer,
                       struct fs_attributes *reply, struct buffer bytes)
{
    struct inode *inode = inode_find(transfer->inode);
    if (!inode || !S_ISREG(inode->attributes.mode)) {
        return inode ? -EINVAL : -ENOENT;
    }
    store.is_privileged = transfer->flags & FS_PRIVILEGED;
    uint64_t offset = transfer->flags & FS_APPEND ? inode->attributes.size : transfer->offset;
    if (!(transfer->flags & FS_SAME_TIMES)) {
        inode_mark_modified(inode);
    }
    return describe(inode, contents_write(inode, offset, bytes), reply);
}

int64_t serve_fs_read_directory(const struct message *, const struct fs_transfer *transfer,
                                struct fs_position *position, struct buffer entries)
{
    struct inode *inode = inode_find(transfer->inode);
    if (!inode) {
        return -ENOENT;
    }
    position->next = transfer->offset;
    return S_ISDIR(inode->attributes.mode) ? directory_list(inode, &position->next, entries)
                                           : -ENOTDIR;
}

int64_t serve_fs_is_freeing(const struct message *)
{
    return sweep_has_work();
}

/* There is no disk and no ACL, and no request is ever busy. */
int64_t serve_fs_sync(const struct message *)
{
    return 0;
}

int64_t serve_fs_check_acl(const struct message *, const struct fs_asker *, struct buffer)
{
    return -ENODATA;
}

int64_t serve_fs_work(const struct message *)
{
    return 0;
}

int64_t serve_fs_await_cuts(const struct message *)
{
    return 0;
}

static int64_t call(const struct message *request, struct payload *reply)
{
    /* Unless the handler says otherwise. Only root mounts, and a rename frees what it takes. */
    store.is_privileged = true;
    uint64_t additions = sweep_additions();
    int64_t result = fs_dispatch(request, request, reply);
    if (sweep_additions() == additions) {
        return result;
    }
    sweep_slice();
    return result == 0 && sweep_has_work() ? FS_STILL_FREEING : result;
}

const struct component component = {.start = store_start, .call = call, .slice = sweep_slice};
