/* Listing directories, and the working and root directories. */
#include "busy.h"
#include "live.h"
#include "path.h"
#include "servers/vfs/devices/numbered.h"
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
    if (numbered_has(file->vnode->node)) {
        return numbered_list(caller->process, file->vnode->node, &file->position, entries);
    }
    times_note_access(file->vnode->node);
    busy_allow();
    return node_read_directory(file->vnode->node, &file->position, entries);
}

static int find_searchable(struct path *path, const struct caller *caller,
                           const struct vfs_path *arguments, struct buffer text)
{
    int error = path_find_requested(path, caller, arguments, text);
    if (error || !S_ISDIR(path->attributes.mode)) {
        return error ? error : -ENOTDIR;
    }
    return access_check(&caller->process->credentials, &path->attributes, X_OK);
}

static int replace(struct vnode **held, const struct path *path)
{
    struct vnode *vnode = vnode_acquire(path->node);
    if (!vnode) {
        return -ENOMEM;
    }
    /* One that the host won't let us read can be entered all the same. */
    int error = live_open(path->node, &path->process->credentials, O_RDONLY);
    if (error && error != -EACCES) {
        vnode_release(vnode);
        return error;
    }
    vnode_release(*held);
    *held = vnode;
    return 0;
}

int64_t serve_vfs_change_directory(struct caller *caller, const struct vfs_path *arguments,
                                   struct buffer text)
{
    struct path path;
    int error = find_searchable(&path, caller, arguments, text);
    return error ? error : replace(&caller->process->directory, &path);
}

int64_t serve_vfs_change_root(struct caller *caller, const struct vfs_path *arguments,
                              struct buffer text)
{
    struct path path;
    int error = find_searchable(&path, caller, arguments, text);
    if (error || !access_is_root(&caller->process->credentials)) {
        return error ? error : -EPERM;
    }
    return replace(&caller->process->root, &path);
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
        struct node root = mount_root_of(i);
        int64_t result = root.inode != 0 ? spell_directory(caller, root, room) : -ENOENT;
        /* Those outside the caller's root are left out. */
        if (result != -ENOENT) {
            found->number = i;
            memcpy(found->type, mount_type(i), strlen(mount_type(i)));
            return result;
        }
    }
    return -ENOENT;
}
