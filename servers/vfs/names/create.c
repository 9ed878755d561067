/* The requests that add a name to a directory. */
#include "create.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static int check_new_name(const struct path *path, uint32_t mode)
{
    if (path->exists) {
        return -EEXIST;
    }
    return path->ends_in_slash && !S_ISDIR(mode) ? -ENOENT : 0;
}

static int check_directory(const struct path *path)
{
    return access_check(path->credentials, &path->directory_attributes, W_OK | X_OK);
}

static int check_type(const struct path *path, uint32_t mode)
{
    if (!S_ISCHR(mode) && !S_ISBLK(mode)) {
        return 0;
    }
    bool is_allowed =
        access_is_root(path->credentials) && mount_has_devices(path->entry.directory.mount);
    return is_allowed ? 0 : -EPERM;
}

static int create_node(struct path *path, uint32_t mode, uint32_t device, struct buffer target)
{
    int error = check_new_name(path, mode);
    error = error ? error : check_directory(path);
    error = error ? error : check_type(path, mode);
    if (error) {
        return error;
    }
    const struct credentials *who = path->credentials;
    bool is_masked = !S_ISLNK(mode) && !(path->directory_attributes.properties & FS_DEFAULT_ACL);
    struct fs_create create = {.mode = is_masked ? mode & ~path->process->umask : mode,
                               .user = who->user,
                               .group = who->group,
                               .device = device,
                               .flags = access_privilege(who)};
    if (path->directory_attributes.mode & S_ISGID) {
        create.group = path->directory_attributes.group;
        if (S_ISDIR(mode)) {
            create.mode |= S_ISGID;
        } else if (access_confers_group(mode) && !access_may_set_group_id(who, create.group)) {
            create.mode &= ~(uint32_t)S_ISGID;
        }
    }
    error = node_create(&path->entry, create, target, &path->node);
    return error ? error : node_attributes(path->node, &path->attributes);
}

int create_file(struct path *path, uint32_t mode, struct buffer target)
{
    return create_node(path, mode, 0, target);
}

static int create_requested(struct caller *caller, const struct vfs_path *arguments,
                            struct buffer text, uint32_t mode, struct buffer target)
{
    struct path path = {.process = caller->process, .last_link = LINK_ENTRY};
    int error = path_walk(&path, arguments->directory, text);
    return error ? error : create_node(&path, mode, arguments->device, target);
}

int64_t serve_vfs_make_directory(struct caller *caller, const struct vfs_path *arguments,
                                 struct buffer text)
{
    uint32_t mode = arguments->mode & PERMISSION_BITS;
    return create_requested(caller, arguments, text,
                            S_IFDIR | (mode & ~(uint32_t)(S_ISUID | S_ISGID)), NO_BUFFER);
}

int64_t serve_vfs_make_node(struct caller *caller, const struct vfs_path *arguments,
                            struct buffer text)
{
    uint32_t mode = arguments->mode & (S_IFMT | PERMISSION_BITS);
    switch (mode & S_IFMT) {
    case 0:
        return create_requested(caller, arguments, text, mode | S_IFREG, NO_BUFFER);
    case S_IFREG:
    case S_IFIFO:
    case S_IFSOCK:
    case S_IFCHR:
    case S_IFBLK:
        return create_requested(caller, arguments, text, mode, NO_BUFFER);
    case S_IFDIR:
        return -EPERM;
    default:
        return -EINVAL;
    }
}

int64_t serve_vfs_make_symlink(struct caller *caller, const struct vfs_path *arguments,
                               struct buffer text, struct buffer target)
{
    if (target.size == 0 || target.size >= VFS_PATH_SIZE) {
        return target.size == 0 ? -ENOENT : -ENAMETOOLONG;
    }
    return create_requested(caller, arguments, text, S_IFLNK | S_IRWXU | S_IRWXG | S_IRWXO, target);
}

/* As on Linux, nobody can pin another's set-ID program, or a file that they couldn't change. */
static bool may_link(const struct credentials *who, const struct fs_attributes *file)
{
    return access_owns(who, file) ||
           (S_ISREG(file->mode) && !(file->mode & S_ISUID) && !access_confers_group(file->mode) &&
            access_check(who, file, R_OK | W_OK) == 0);
}

int64_t serve_vfs_link(struct caller *caller, const struct vfs_two_paths *arguments,
                       struct buffer text, struct buffer new_text)
{
    if (arguments->old.flags & ~(uint32_t)AT_SYMLINK_FOLLOW) {
        return -EINVAL;
    }
    struct path old = {.process = caller->process,
                       .last_link = arguments->old.flags ? LINK_FOLLOW : LINK_KEEP};
    struct path new = {.process = caller->process, .last_link = LINK_ENTRY};
    int error = text.size > 0 ? path_find(&old, arguments->old.directory, text) : -ENOENT;
    error = error ? error : path_walk(&new, arguments->new_directory, new_text);
    error = error ? error : check_new_name(&new, S_IFREG);
    if (error) {
        return error;
    }
    if (old.node.mount != new.entry.directory.mount) {
        return -EXDEV;
    }
    if (!may_link(new.credentials, &old.attributes)) {
        return -EPERM;
    }
    error = check_directory(&new);
    if (error || S_ISDIR(old.attributes.mode) || access_is_sealed(&old.attributes)) {
        return error ? error : -EPERM;
    }
    return node_link(&new.entry, old.node, access_privilege(new.credentials));
}
