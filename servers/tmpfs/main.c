/* Serves vfs's requests. Each mount is another root among the same inodes and pages. */
#include "tmpfs.h"

#include <errno.h>
#include <sys/stat.h>

#define ROOT_MODE (S_IFDIR | S_ISVTX | S_IRWXU | S_IRWXG | S_IRWXO)

static int mount_volume(struct fs_attributes *reply)
{
    struct inode *root = inode_create(&(struct fs_create){.mode = ROOT_MODE}, 0);
    if (!root) {
        return -ENOSPC;
    }
    root->attributes.links = 2;
    *reply = root->attributes;
    return 0;
}

static struct fs_statistics statistics(void)
{
    uint32_t free_pages = store.page_count - store.pages_used + sweep_waiting_pages();
    return (struct fs_statistics){.blocks = store.page_count,
                                  .free_blocks = free_pages,
                                  .available_blocks = free_pages,
                                  .inodes = store.record_count - 1,
                                  .free_inodes = inode_free_count(),
                                  .block_size = PAGE_BYTES,
                                  .name_max = FS_NAME_MAX};
}

/* The requests that reply with the inode that they name. */
static int64_t serve_file(struct inode *inode, const struct message *request)
{
    const struct fs_transfer *transfer = PAYLOAD_AS(const struct fs_transfer, &request->payload);
    bool is_regular = S_ISREG(inode->attributes.mode);
    struct buffer bytes = request->buffers[0];
    switch (request->type) {
    case FS_ATTRIBUTES:
        return 0;
    case FS_CHANGE:
        return inode_change(inode, PAYLOAD_AS(const struct fs_change, &request->payload));
    case FS_READ_LINK:
        return S_ISLNK(inode->attributes.mode) ? contents_read(inode, 0, bytes) : -EINVAL;
    case FS_NOTE_ACCESS:
        inode_note_access(inode);
        return 0;
    case FS_READ:
        inode_note_access(inode);
        return is_regular ? contents_read(inode, transfer->offset, bytes) : -EINVAL;
    case FS_WRITE: {
        uint64_t offset = transfer->flags & FS_APPEND ? inode->attributes.size : transfer->offset;
        if (is_regular && !(transfer->flags & FS_SAME_TIMES)) {
            inode_mark_modified(inode);
        }
        return is_regular ? contents_write(inode, offset, bytes) : -EINVAL;
    }
    default:
        return -ENOSYS;
    }
}

/* The requests whose payload begins with an inode's number. */
static int64_t serve_inode(const struct message *request, struct payload *reply)
{
    struct inode *inode = inode_find(PAYLOAD_AS(const struct fs_inode, &request->payload)->inode);
    if (!inode) {
        return -ENOENT;
    }
    switch (request->type) {
    case FS_UNMOUNT:
        sweep_add_volume(&store.inodes[inode->volume]);
        return 0;
    case FS_RELEASE:
        if (inode->attributes.links == 0) {
            inode_free(inode);
        }
        return 0;
    case FS_READ_DIRECTORY: {
        uint64_t *position = &PAYLOAD_AS(struct fs_position, reply)->next;
        *position = PAYLOAD_AS(const struct fs_transfer, &request->payload)->offset;
        return S_ISDIR(inode->attributes.mode)
                   ? directory_list(inode, position, request->buffers[0])
                   : -ENOTDIR;
    }
    default: {
        int64_t result = serve_file(inode, request);
        *PAYLOAD_AS(struct fs_attributes, reply) = inode->attributes;
        return result;
    }
    }
}

static bool is_privileged(const struct message *request)
{
    const struct payload *payload = &request->payload;
    switch (request->type) {
    case FS_CREATE:
        return PAYLOAD_AS(const struct fs_create, payload)->flags & FS_PRIVILEGED;
    case FS_LINK:
        return PAYLOAD_AS(const struct fs_link, payload)->flags & FS_PRIVILEGED;
    case FS_WRITE:
        return PAYLOAD_AS(const struct fs_transfer, payload)->flags & FS_PRIVILEGED;
    default:
        return true; /* only root mounts, and a rename frees as much as it takes */
    }
}

static int64_t serve(const struct message *request, struct payload *reply)
{
    store.is_privileged = is_privileged(request);
    struct fs_attributes *attributes = PAYLOAD_AS(struct fs_attributes, reply);
    switch (request->type) {
    case FS_MOUNT:
        return mount_volume(attributes);
    case FS_SYNC:
        return 0;
    case FS_IS_FREEING:
        return sweep_has_work();
    case FS_STATISTICS:
        *PAYLOAD_AS(struct fs_statistics, reply) = statistics();
        return 0;
    case FS_LOOKUP:
        return names_look_up(request, attributes);
    case FS_CREATE:
        return names_create(request, attributes);
    case FS_LINK:
        return names_link(request, attributes);
    case FS_UNLINK:
    case FS_REMOVE_DIRECTORY:
        return names_remove(request, attributes);
    case FS_RENAME:
        return names_rename(request, attributes);
    default:
        return serve_inode(request, reply);
    }
}

static int64_t call(const struct message *request, struct payload *reply)
{
    if (request->sender != ENDPOINT_VFS) {
        return -EPERM;
    }
    uint64_t additions = sweep_additions();
    int64_t result = serve(request, reply);
    if (sweep_additions() == additions) {
        return result;
    }
    sweep_slice();
    return result == 0 && sweep_has_work() ? FS_STILL_FREEING : result;
}

const struct component component = {.start = store_start, .call = call, .slice = sweep_slice};
