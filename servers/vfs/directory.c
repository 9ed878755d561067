/* Listing directories, and the working directory. Its path is not stored, so it is never stale. */
#include "file.h"
#include "path.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define LISTING_WORDS 512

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

/* Finds what `parent` calls its subdirectory `inode`. */
static int find_name(struct node parent, uint32_t inode, struct name *name)
{
    uint64_t listing[LISTING_WORDS] = {0};
    uint64_t position = 0;
    for (;;) {
        int64_t size = node_read_directory(parent, &position, buffer_out(listing, sizeof listing));
        if (size <= 0) {
            return size < 0 ? (int)size : -ENOENT;
        }
        for (size_t word = 0; word < (size_t)size / sizeof listing[0];) {
            const struct fs_entry *entry = (const struct fs_entry *)&listing[word];
            if (entry->inode == inode) {
                name->length = (uint32_t)strnlen(entry->name, FS_NAME_MAX);
                memcpy(name->text, entry->name, name->length);
                return 0;
            }
            word += entry->size / sizeof listing[0];
        }
    }
}

/* Builds the path backwards from the end of `text`, and returns where it starts. */
static int spell_path(struct node directory, char text[VFS_PATH_SIZE])
{
    uint32_t start = VFS_PATH_SIZE - 1;
    text[start] = '\0';
    while (!node_equal(directory, mount_root())) {
        struct node child = mount_leave(directory);
        struct name name;
        int error = node_lookup(child, &parent_name, &directory);
        error = error ? error : find_name(directory, child.inode, &name);
        if (error || name.length >= start) {
            return error ? error : -ENAMETOOLONG;
        }
        start -= name.length;
        memcpy(&text[start], name.text, name.length);
        text[--start] = '/';
    }
    if (text[start] == '\0') {
        text[--start] = '/';
    }
    return (int)start;
}

static int write_path(struct node directory, struct buffer room)
{
    char text[VFS_PATH_SIZE];
    int start = spell_path(directory, text);
    if (start < 0) {
        return start;
    }
    size_t size = sizeof text - (size_t)start;
    return size > room.size ? -ERANGE : buffer_write(room, 0, &text[start], size);
}

int64_t request_get_directory(const struct request *request)
{
    const struct vnode *directory = request->caller->directory;
    return directory->is_unlinked ? -ENOENT
                                  : write_path(directory->node, request->message->buffers[0]);
}

int64_t request_describe_mount(const struct request *request)
{
    struct vfs_mount *found = PAYLOAD_AS(struct vfs_mount, request->reply);
    for (uint32_t i = ARGUMENTS(struct vfs_mount, request)->number; i < MOUNT_COUNT; i++) {
        if (mount_root_of(i).inode != 0) {
            found->number = i;
            memcpy(found->type, mount_type(i), strlen(mount_type(i)));
            return write_path(mount_root_of(i), request->message->buffers[0]);
        }
    }
    return -ENOENT;
}
