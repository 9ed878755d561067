/* Adding, removing and changing the names in directories. */
#include "vfs_client.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

int mkdirat(int directory, const char *path, mode_t mode)
{
    struct vfs_path arguments = {.directory = directory, .mode = mode};
    return (int)__vfs_result(ask_vfs_make_directory(ENDPOINT_VFS, arguments, __vfs_path(path)));
}

int mkdir(const char *path, mode_t mode)
{
    return mkdirat(AT_FDCWD, path, mode);
}

int mknodat(int directory, const char *path, mode_t mode, dev_t device)
{
    if (device != (uint32_t)device) {
        return (int)__vfs_result(-EINVAL);
    }
    struct vfs_path arguments = {.directory = directory, .mode = mode, .device = (uint32_t)device};
    return (int)__vfs_result(ask_vfs_make_node(ENDPOINT_VFS, arguments, __vfs_path(path)));
}

int mknod(const char *path, mode_t mode, dev_t device)
{
    return mknodat(AT_FDCWD, path, mode, device);
}

int mkfifoat(int directory, const char *path, mode_t mode)
{
    return mknodat(directory, path, mode | S_IFIFO, 0);
}

int mkfifo(const char *path, mode_t mode)
{
    return mkfifoat(AT_FDCWD, path, mode);
}

int symlinkat(const char *target, int directory, const char *path)
{
    struct vfs_path arguments = {.directory = directory};
    return (int)__vfs_result(
        ask_vfs_make_symlink(ENDPOINT_VFS, arguments, __vfs_path(path), __vfs_path(target)));
}

int symlink(const char *target, const char *path)
{
    return symlinkat(target, AT_FDCWD, path);
}

int unlinkat(int directory, const char *path, int flags)
{
    struct vfs_path arguments = {.directory = directory, .flags = (uint32_t)flags};
    return (int)__vfs_result(ask_vfs_unlink(ENDPOINT_VFS, arguments, __vfs_path(path)));
}

int unlink(const char *path)
{
    return unlinkat(AT_FDCWD, path, 0);
}

int rmdir(const char *path)
{
    return unlinkat(AT_FDCWD, path, AT_REMOVEDIR);
}

int linkat(int old_directory, const char *old, int new_directory, const char *new, int flags)
{
    struct vfs_two_paths arguments = {.old = {.directory = old_directory, .flags = (uint32_t)flags},
                                      .new_directory = new_directory};
    return (int)__vfs_result(
        ask_vfs_link(ENDPOINT_VFS, arguments, __vfs_path(old), __vfs_path(new)));
}

int link(const char *old, const char *new)
{
    return linkat(AT_FDCWD, old, AT_FDCWD, new, 0);
}

int renameat(int old_directory, const char *old, int new_directory, const char *new)
{
    struct vfs_two_paths arguments = {.old = {.directory = old_directory},
                                      .new_directory = new_directory};
    return (int)__vfs_result(
        ask_vfs_rename(ENDPOINT_VFS, arguments, __vfs_path(old), __vfs_path(new)));
}

int rename(const char *old, const char *new)
{
    return renameat(AT_FDCWD, old, AT_FDCWD, new);
}
