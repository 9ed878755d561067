/* A file holds a reference to its vnode for as long as it lives. */
#include "file.h"

#include "io_signal.h"
#include "servers/vfs/locks/lock.h"
#include "servers/vfs/names/access.h"
#include "servers/vfs/names/node.h"
#include "servers/vfs/names/times.h"
#include "servers/vfs/quota.h"
#include "servers/vfs/streams/local/parcel.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define KEPT_FLAGS (O_ACCMODE | O_APPEND | O_NONBLOCK | O_SYNC)

struct file *file_create(struct node node, uint32_t mode, uint32_t flags)
{
    uint32_t payer = 0;
    if (!quota_take(QUOTA_FILES, 1, &payer)) {
        return NULL;
    }
    struct file *file = malloc(sizeof *file);
    struct vnode *vnode = file ? vnode_acquire(node) : NULL;
    if (!vnode) {
        quota_return(QUOTA_FILES, 1, payer);
        free(file);
        return NULL;
    }
    *file = (struct file){.operations = &regular_operations,
                          .vnode = vnode,
                          .references = 1,
                          .payer = payer,
                          .losses_seen = vnode->losses,
                          .flags = flags & KEPT_FLAGS,
                          .type = mode & S_IFMT};
    return file;
}

void file_start_nameless(const struct file *file, const struct credentials *owner)
{
    uint32_t permissions = S_ISSOCK(file->type) ? S_IRWXU | S_IRWXG | S_IRWXO : S_IRUSR | S_IWUSR;
    int64_t now_ns = times_now_ns();
    file->vnode->nameless = (struct fs_attributes){
        .inode = file->vnode->node.inode,
        .mode = (uint16_t)(file->type | permissions),
        .links = 1,
        .user = owner->user,
        .group = owner->group,
        .access_ns = now_ns,
        .modify_ns = now_ns,
        .change_ns = now_ns,
    };
}

void file_release(struct file *file)
{
    if (--file->references > 0) {
        if (file->references == file->in_flight) {
            parcel_suspect(file);
        }
        return;
    }
    io_signal_close_file(file);
    if (file->operations->close) {
        file->operations->close(file);
    }
    lock_close_file(file);
    vnode_release(file->vnode);
    quota_return(QUOTA_FILES, 1, file->payer);
    free(file);
}

bool file_is_readable(const struct file *file)
{
    return (file->flags & O_ACCMODE) != O_WRONLY;
}

bool file_is_writable(const struct file *file)
{
    return (file->flags & O_ACCMODE) != O_RDONLY;
}

/* A file that can't be asked about counts as one. */
bool file_is_append_only(const struct file *file)
{
    struct fs_attributes attributes;
    return node_attributes(file->vnode->node, &attributes) != 0 ||
           (attributes.properties & FS_APPEND_ONLY);
}

int64_t file_offset(const struct file *file, int32_t whence, int64_t offset)
{
    struct fs_attributes attributes = {.size = 0};
    int error = whence == SEEK_END ? node_attributes(file->vnode->node, &attributes) : 0;
    if (error || (whence != SEEK_SET && whence != SEEK_CUR && whence != SEEK_END)) {
        return error ? error : -EINVAL;
    }
    int64_t base = (int64_t)(whence == SEEK_CUR ? file->position : attributes.size);
    int64_t sum = 0;
    return __builtin_add_overflow(base, offset, &sum) || sum < 0 ? -EINVAL : sum;
}
