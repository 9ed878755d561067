/* The requests that take a name out of a directory. Errors come in the order that Linux's do. */
#include "path.h"
#include "servers/vfs/release/merge.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static int check_removal(const struct path *path)
{
    int error =
        access_check_removal(path->credentials, &path->directory_attributes, &path->attributes);
    if (error) {
        return error;
    }
    bool is_mount_point = path->node.mount != path->entry.directory.mount;
    return is_mount_point || merge_is_directory(path->node) ? -EBUSY : 0;
}

static int remove_directory(const struct path *path)
{
    switch (path->last_name) {
    case NAME_DOT:
        return -EINVAL;
    case NAME_DOT_DOT:
        return -ENOTEMPTY;
    case NAME_ROOT:
        return -EBUSY;
    case NAME_ORDINARY:
        break;
    }
    int error = check_removal(path);
    if (error || !S_ISDIR(path->attributes.mode)) {
        return error ? error : -ENOTDIR;
    }
    return node_remove_directory(&path->entry, path->node);
}

static int remove_file(const struct path *path)
{
    bool is_directory = S_ISDIR(path->attributes.mode);
    if (path->last_name != NAME_ORDINARY || path->ends_in_slash) {
        return is_directory ? -EISDIR : -ENOTDIR;
    }
    int error = check_removal(path);
    if (is_directory && (!error || error == -EBUSY)) {
        return -EISDIR;
    }
    return error ? error : node_unlink(&path->entry, path->node);
}

int64_t serve_vfs_unlink(struct caller *caller, const struct vfs_path *arguments,
                         struct buffer text)
{
    if (arguments->flags & ~(uint32_t)AT_REMOVEDIR) {
        return -EINVAL;
    }
    struct path path = {.process = caller->process, .last_link = LINK_ENTRY};
    int error = path_walk(&path, arguments->directory, text);
    if (error || !path.exists) {
        return error ? error : -ENOENT;
    }
    return arguments->flags ? remove_directory(&path) : remove_file(&path);
}

static int check_rename_names(const struct path *old, const struct path *new)
{
    if (old->entry.directory.mount != new->entry.directory.mount) {
        return -EXDEV;
    }
    if (old->last_name != NAME_ORDINARY || new->last_name != NAME_ORDINARY) {
        return -EBUSY;
    }
    if (!old->exists) {
        return -ENOENT;
    }
    if (!S_ISDIR(old->attributes.mode) && (old->ends_in_slash || new->ends_in_slash)) {
        return -ENOTDIR;
    }
    return 0;
}

static int check_rename_permissions(const struct path *old, const struct path *new)
{
    int error = check_removal(old);
    if (error) {
        return error;
    }
    error = new->exists ? check_removal(new)
                        : access_check(new->credentials, &new->directory_attributes, W_OK | X_OK);
    if (error) {
        return error;
    }
    if (new->exists && S_ISDIR(old->attributes.mode) != S_ISDIR(new->attributes.mode)) {
        return S_ISDIR(old->attributes.mode) ? -ENOTDIR : -EISDIR;
    }
    /* A directory that gets a new parent has its ".." rewritten. */
    if (S_ISDIR(old->attributes.mode) && !node_equal(old->entry.directory, new->entry.directory)) {
        return access_check(old->credentials, &old->attributes, W_OK);
    }
    return 0;
}

static bool is_within(struct node directory, struct node ancestor)
{
    /* A damaged disk's parents may go round in a circle. */
    for (int depth = 0; depth < VFS_PATH_SIZE && !node_equal(directory, ancestor); depth++) {
        struct node child = directory;
        if (node_lookup(child, &parent_name, &directory) || node_equal(directory, child)) {
            return false;
        }
    }
    return node_equal(directory, ancestor);
}

/* These errors outrank the others. The file system finds them too, so a good rename skips this. */
static int check_ancestry(const struct path *old, const struct path *new, int other_error)
{
    if (is_within(new->entry.directory, old->node)) {
        return -EINVAL;
    }
    return is_within(old->entry.directory, new->node) ? -ENOTEMPTY : other_error;
}

int64_t serve_vfs_rename(struct caller *caller, const struct vfs_two_paths *arguments,
                         struct buffer text, struct buffer new_text)
{
    struct path old = {.process = caller->process, .last_link = LINK_ENTRY};
    struct path new = old;
    int error = path_walk(&old, arguments->old.directory, text);
    error = error ? error : path_walk(&new, arguments->new_directory, new_text);
    error = error ? error : check_rename_names(&old, &new);
    if (error || node_equal(old.node, new.node)) {
        return error;
    }
    error = check_rename_permissions(&old, &new);
    if (error) {
        return check_ancestry(&old, &new, error);
    }
    return node_rename(&old.entry, &new.entry, old.node, new.node,
                       access_privilege(old.credentials));
}
