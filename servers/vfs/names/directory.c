/* Listing directories, and the working directory. */
#include "path.h"
#include "servers/vfs/files/file.h"
#include "spell.h"
#include "times.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

int64_t request_read_directory(const struct request *request)
{
    struct file *file =
        descriptor_file(request->caller, ARGUMENTS(struct vfs_descriptor, request)->descriptor);
    if (!file || !S_ISDIR(file->type)) {
        return file ? -ENOTDIR : -EBADF;
    }
    if (file->vnode->is_unlinked) {
        return 0;
    }
    times_note_access(file->vnode->node);
    return node_read_directory(file->vnode->node, &file->position, request->message->buffers[0]);
}

int64_t request_change_directory(const struct request *request)
{
    struct process *caller = request->caller;
    struct path path;
    int error = path_find_requested(&path, request);
    if (error || !S_ISDIR(path.attributes.mode)) {
        return error ? error : -ENOTDIR;
    }
    error = access_check(&caller->credentials, &path.attributes, X_OK);
    if (error) {
        return error;
    }
    struct vnode *directory = vnode_acquire(path.node);
    if (!directory) {
        return -ENOMEM;
    }
    vnode_release(caller->directory);
    caller->directory = directory;
    return 0;
}

int64_t request_get_directory(const struct request *request)
{
    const struct vnode *directory = request->caller->directory;
    return directory->is_unlinked
               ? -ENOENT
               : spell_directory(request->caller, directory->node, request->message->buffers[0]);
}

int64_t request_describe_mount(const struct request *request)
{
    struct vfs_mount *found = PAYLOAD_AS(struct vfs_mount, request->reply);
    for (uint32_t i = ARGUMENTS(struct vfs_mount, request)->number; i < MOUNT_COUNT; i++) {
        if (mount_root_of(i).inode != 0) {
            found->number = i;
            memcpy(found->type, mount_type(i), strlen(mount_type(i)));
            return spell_directory(request->caller, mount_root_of(i), request->message->buffers[0]);
        }
    }
    return -ENOENT;
}
