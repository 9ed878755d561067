/*
 * Bytes go straight to and from the host. A file with no name can't be cut there, so its amended
 * size hides the old bytes, and they are overwritten with zeros if it grows over them again.
 */
#include "hostfs.h"

#include <errno.h>
#include <sys/param.h>

static int find_open(uint32_t number, enum use use, struct inode **inode)
{
    int error = inode_find(number, inode);
    return error || (*inode)->opened[use] != NO_HANDLE ? error : -ESTALE;
}

static bool is_cut(const struct inode *inode)
{
    return inode->amended_fields & FS_FIELD_SIZE;
}

static struct buffer rest_of(struct buffer bytes, uint32_t done)
{
    return buffer_slice(bytes, done, bytes.size - done);
}

int64_t serve_fs_read(const struct message *, const struct fs_transfer *transfer,
                      struct fs_attributes *reply, struct buffer bytes)
{
    struct inode *inode = NULL;
    int error = find_open(transfer->inode, USE_READ, &inode);
    if (error) {
        return error;
    }
    *reply = attributes_of(inode);
    if (is_cut(inode)) {
        bytes.size = (uint32_t)MIN(bytes.size, reply->size - MIN(transfer->offset, reply->size));
    }
    uint32_t done = 0;
    while (done < bytes.size) {
        int64_t count = host_read(inode->share, inode->opened[USE_READ], transfer->offset + done,
                                  rest_of(bytes, done));
        if (count <= 0) {
            return done > 0 && count != -ENOTCONN ? done : count;
        }
        done += (uint32_t)count;
    }
    return done;
}

static int write_zeros(struct inode *inode, uint64_t start, uint64_t end)
{
    while (start < end) {
        struct buffer zeros = {.size = (uint32_t)MIN(end - start, UINT32_MAX)};
        int64_t count = host_write(inode->share, inode->opened[USE_WRITE], start, zeros);
        if (count < 0) {
            return (int)count;
        }
        start += (uint64_t)count;
    }
    return 0;
}

/* The host stores each of these zeros, and all file calls wait meanwhile. */
#define MOST_UNCOVERED_BYTES (16U << 20)

static int uncover(struct inode *inode, uint64_t end)
{
    end = MIN(end, inode->status.attributes.size);
    if (end - MIN(end, inode->amendment.size) > MOST_UNCOVERED_BYTES) {
        return -EFBIG;
    }
    return write_zeros(inode, inode->amendment.size, end);
}

int contents_resize_nameless(struct inode *inode, uint64_t size)
{
    int error = inode->opened[USE_WRITE] == NO_HANDLE ? -ESTALE : uncover(inode, size);
    if (!error && size > inode->status.attributes.size) {
        error = write_zeros(inode, size - 1, size);
    }
    if (!error) {
        inode->amendment.size = size;
    }
    return error;
}

static int64_t write_all(struct inode *inode, enum use use, uint64_t offset, struct buffer bytes)
{
    uint32_t done = 0;
    while (done < bytes.size) {
        int64_t count =
            host_write(inode->share, inode->opened[use], offset + done, rest_of(bytes, done));
        if (count < 0) {
            return done > 0 ? done : count;
        }
        done += (uint32_t)count;
    }
    return done;
}

static int64_t write_to_cut(struct inode *inode, uint64_t offset, struct buffer bytes)
{
    int error = uncover(inode, offset);
    int64_t count = error ? error : write_all(inode, USE_WRITE, offset, bytes);
    if (count > 0) {
        inode->amendment.size = MAX(inode->amendment.size, offset + (uint64_t)count);
    }
    return count;
}

int64_t serve_fs_write(const struct message *, const struct fs_transfer *transfer,
                       struct fs_attributes *reply, struct buffer bytes)
{
    struct inode *inode = NULL;
    int error = find_open(transfer->inode, USE_WRITE, &inode);
    if (error) {
        return error;
    }
    /* vfs has asked for these in the same call. */
    const struct fs_attributes before = attributes_of(inode);
    bool appends = transfer->flags & FS_APPEND;
    uint64_t offset = appends ? before.size : transfer->offset;
    enum use use = appends && inode->opened[USE_APPEND] != NO_HANDLE ? USE_APPEND : USE_WRITE;
    int64_t count =
        is_cut(inode) ? write_to_cut(inode, offset, bytes) : write_all(inode, use, offset, bytes);
    if (count < 0) {
        return count;
    }
    handle_t path = NO_HANDLE;
    if (!(transfer->flags & FS_SAME_TIMES)) {
        inode->amended_fields &= ~(uint32_t)FS_FIELD_MODIFY_TIME;
    } else if (place_confirm(inode, &path) == 0) {
        struct fs_change time = {.fields = FS_FIELD_MODIFY_TIME, .modify_ns = before.modify_ns};
        host_change(inode->share, path, &time);
    }
    /* The bytes are written, whatever else fails. */
    if (attributes_refresh(inode) != 0) {
        inode->status.attributes.size = MAX(before.size, offset + (uint64_t)count);
    }
    *reply = attributes_of(inode);
    return count;
}

int64_t serve_fs_read_link(const struct message *, const struct fs_inode *file, struct buffer room)
{
    struct inode *inode = NULL;
    handle_t path = NO_HANDLE;
    int error = inode_find(file->inode, &inode);
    error = error ? error : place_recall(inode, &path);
    return error ? error : host_read_link(inode->share, path, room);
}
