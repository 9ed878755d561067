/*
 * The contents of files on a disk. The caller's buffer is lent on to the file system, so the bytes
 * are copied once. A file that anyone but root changes loses its set-ID bits first.
 */
#include "regular.h"

#include "file.h"
#include "servers/vfs/cut_off.h"
#include "servers/vfs/mappings/mapped_file.h"
#include "servers/vfs/mappings/supply.h"
#include "servers/vfs/names/times.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/stat.h>

static int drop_set_id(const struct process *writer, struct node node,
                       const struct fs_attributes *attributes)
{
    uint32_t mode = access_without_set_id(&writer->credentials, attributes);
    if (mode == attributes->mode || access_is_root(&writer->credentials)) {
        return 0;
    }
    if (access_is_sealed(attributes)) {
        return -EPERM;
    }
    return node_change(node,
                       (struct fs_change){.fields = FS_FIELD_MODE, .mode = mode & PERMISSION_BITS});
}

int regular_truncate(const struct path *path, uint64_t size)
{
    int error = drop_set_id(path->process, path->node, &path->attributes);
    if (error) {
        return error;
    }
    const struct vnode *vnode = vnode_find(path->node);
    if (size > path->attributes.size) {
        mapped_file_will_grow(vnode, path->attributes.size);
    }
    error = node_change(path->node, (struct fs_change){.fields = FS_FIELD_SIZE, .size = size});
    /* One that fails may have changed the size all the same. */
    int failure = mapped_file_resize(vnode, path->attributes.size);
    return error ? error : failure;
}

int regular_allow_changes(const struct process *writer, struct node node)
{
    struct fs_attributes attributes;
    int error = node_attributes(node, &attributes);
    return error ? error : drop_set_id(writer, node, &attributes);
}

static uint64_t start_of(const struct file *file, const struct transfer *request)
{
    const struct vfs_transfer *arguments = request->arguments;
    return (arguments->options & VFS_POSITIONED) ? (uint64_t)arguments->position : file->position;
}

static void advance(struct file *file, const struct transfer *request, uint64_t position)
{
    if (!(request->arguments->options & VFS_POSITIONED)) {
        file->position = position;
    }
}

static int64_t move_bytes(struct file *file, const struct transfer *request,
                          struct fs_transfer transfer, struct buffer bytes)
{
    if (transfer.offset > (uint64_t)INT64_MAX - bytes.size) {
        return -EINVAL;
    }
    if (mount_is_live(file->vnode->node.mount) && cut_off_check(ENDPOINT_HOSTFS) != 0) {
        return -EACCES;
    }
    int64_t count =
        (request->written ? node_write : node_read)(file->vnode->node, &transfer, bytes);
    if (count > 0) {
        advance(file, request, transfer.offset);
    }
    return count;
}

static int64_t read_mapped(struct file *file, const struct transfer *request, struct buffer bytes)
{
    uint64_t start = start_of(file, request);
    int error = mapped_file_read(file->vnode->mapped, start, bytes);
    if (error) {
        return error;
    }
    times_note_access(file->vnode->node);
    advance(file, request, start + bytes.size);
    return bytes.size;
}

static int64_t regular_read(struct file *file, const struct transfer *request, struct buffer bytes)
{
    struct fs_attributes attributes;
    int error = node_attributes(file->vnode->node, &attributes);
    struct fs_transfer transfer = {.offset = start_of(file, request)};
    /* Every file that is read through ends with a read that the file system need not see. */
    if (error || transfer.offset >= attributes.size) {
        times_note_access(file->vnode->node);
        return error;
    }
    bytes.size = (uint32_t)MIN(bytes.size, attributes.size - transfer.offset);
    error = supply_buffer(request->caller, bytes);
    if (error) {
        return error;
    }
    return file->vnode->mapped ? read_mapped(file, request, bytes)
                               : move_bytes(file, request, transfer, bytes);
}

static int64_t regular_write(struct file *file, const struct transfer *request, struct buffer bytes)
{
    const struct process *writer = request->caller->process;
    struct node node = file->vnode->node;
    struct fs_attributes attributes;
    int error = node_attributes(node, &attributes);
    error = error ? error : drop_set_id(writer, node, &attributes);
    error = error ? error : supply_buffer(request->caller, bytes);
    if (error) {
        return error;
    }
    struct fs_transfer transfer = {
        .flags = access_privilege(&writer->credentials) | FS_MAY_WAIT,
        .offset = (file->flags & O_APPEND) ? attributes.size : start_of(file, request),
    };
    /* The host may be appending too. */
    if ((file->flags & O_APPEND) && mount_is_live(node.mount)) {
        transfer.flags |= FS_APPEND;
    }
    if (transfer.offset >= writer->file_size_limit) {
        request->written->signal = SIGXFSZ;
        return -EFBIG;
    }
    if (bytes.size > writer->file_size_limit - transfer.offset) {
        bytes.size = (uint32_t)(writer->file_size_limit - transfer.offset);
    }
    if (transfer.offset > attributes.size) {
        mapped_file_will_grow(file->vnode, attributes.size);
    }
    int64_t count = move_bytes(file, request, transfer, bytes);
    if (count > 0) {
        /* With the hole, if any, where a mapping may hold bytes that were past the end. */
        uint64_t start = transfer.offset < attributes.size ? transfer.offset : attributes.size;
        error = mapped_file_refresh(file->vnode, start, transfer.offset + (uint64_t)count);
    } else if (count == -EFAULT) {
        mapped_file_reconcile(file->vnode, transfer.offset, transfer.offset + bytes.size);
    }
    if (!error && count > 0 && (file->flags & O_SYNC)) {
        error = node_sync(node);
    }
    return error ? error : count;
}

static int64_t regular_control(struct file *file, struct caller *,
                               const struct vfs_control *arguments, struct buffer argument)
{
    if (arguments->command != FIONREAD || !S_ISREG(file->type)) {
        return -ENOTTY;
    }
    struct fs_attributes attributes;
    int error = node_attributes(file->vnode->node, &attributes);
    if (error) {
        return error;
    }
    int left = (int)(attributes.size - file->position);
    return buffer_write(argument, 0, &left, sizeof left);
}

const struct file_operations regular_operations = {
    .read = regular_read,
    .write = regular_write,
    .control = regular_control,
};
