/* Listing directories, and the working directory. */
#include "busy.h"
#include "live.h"
#include "path.h"
#include "servers/vfs/files/file.h"
#include "spell.h"
#include "times.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

int64_t serve_vfs_read_directory(struct caller *caller, const struct vfs_descriptor *arguments,
                                 struct buffer entries)
{
    struct file *file = descriptor_file(caller->process, arguments->descriptor);
    if (!file || !S_ISDIR(file->type)) {
        return file ? -ENOTDIR : -EBADF;
    }
    if (file->vnode->is_unlinked) {
        return 0;
    }
    times_note_access(file->vnode->node);
    busy_allow();
    return node_read_directory(file->vnode->node, &file->position, entries);
}

int64_t serve_vfs_change_directory(struct caller *caller, const struct vfs_path *arguments,
                                   struct buffer text)
{
    struct path path;
    int error = path_find_requested(&path, caller, arguments, text);
    if (error || !S_ISDIR(path.attributes.mode)) {
        return error ? error : -ENOTDIR;
    }
    error = access_check(&caller->process->credentials, &path.attributes, X_OK);
    if (error) {
        return error;
    }
    struct vnode *directory = vnode_acquire(path.node);
    if (!directory) {
        return -ENOMEM;
    }
    /* One that the host won't let us read can be entered all the same. */
    error = live_open(path.node, &caller->process->credentials, O_RDONLY);
    if (error && error != -EACCES) {
        vnode_release(directory);
        return error;
    }
    vnode_release(caller->process->directory);
    caller->process->directory = directory;
    return 0;
}

int64_t serve_vfs_get_directory(struct caller *caller, struct buffer room)
{
    const struct vnode *directory = caller->process->directory;
    return directory->is_unlinked ? -ENOENT : spell_directory(caller, directory->node, room);
}

int64_t serve_vfs_describe_mount(struct caller *caller, const struct vfs_mount *arguments,
                                 struct vfs_mount *found, struct buffer room)
{
    for (uint32_t i = arguments->number; i < MOUNT_COUNT; i++) {
        if (mount_root_of(i).inode != 0) {
            found->number = i;
            memcpy(found->type, mount_type(i), strlen(mount_type(i)));
            return spell_directory(caller, mount_root_of(i), room);
        }
    }
    return -ENOENT;
}
