/* Asking about a file. */
#include "vfs_client.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

int fstatat(int directory, const char *restrict path, struct stat *restrict status, int flags)
{
    struct vfs_path arguments = {.directory = directory, .flags = (uint32_t)flags};
    return (int)__vfs_result(ask_vfs_status(ENDPOINT_VFS, arguments, __vfs_path(path),
                                            buffer_out(status, sizeof *status)));
}

int stat(const char *restrict path, struct stat *restrict status)
{
    return fstatat(AT_FDCWD, path, status, 0);
}

int lstat(const char *restrict path, struct stat *restrict status)
{
    return fstatat(AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW);
}

int fstat(int descriptor, struct stat *status)
{
    return (int)__vfs_result(ask_vfs_status(ENDPOINT_VFS, vfs_at_descriptor(descriptor), NO_BUFFER,
                                            buffer_out(status, sizeof *status)));
}

int statvfs(const char *restrict path, struct statvfs *restrict status)
{
    return (int)__vfs_result(
        ask_vfs_volume_status(ENDPOINT_VFS, (struct vfs_path){.directory = AT_FDCWD},
                              __vfs_path(path), buffer_out(status, sizeof *status)));
}

int fstatvfs(int descriptor, struct statvfs *status)
{
    return (int)__vfs_result(ask_vfs_volume_status(ENDPOINT_VFS, vfs_at_descriptor(descriptor),
                                                   NO_BUFFER, buffer_out(status, sizeof *status)));
}

int faccessat(int directory, const char *path, int mode, int flags)
{
    struct vfs_path arguments = {
        .directory = directory, .flags = (uint32_t)flags, .mode = (uint32_t)mode};
    return (int)__vfs_result(ask_vfs_access(ENDPOINT_VFS, arguments, __vfs_path(path)));
}

int access(const char *path, int mode)
{
    return faccessat(AT_FDCWD, path, mode, 0);
}

ssize_t readlinkat(int directory, const char *restrict path, char *restrict target, size_t size)
{
    struct vfs_path arguments = {.directory = directory, .flags = AT_SYMLINK_NOFOLLOW};
    return __vfs_result(ask_vfs_read_link(ENDPOINT_VFS, arguments, __vfs_path(path),
                                          buffer_out(target, vfs_limit_size(size))));
}

ssize_t readlink(const char *restrict path, char *restrict target, size_t size)
{
    return readlinkat(AT_FDCWD, path, target, size);
}
