/* A tmpfs has no source, so vfs is told only where. A share's source is its number. */
#include "probe.h"
#include "vfs_client.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mount.h>

static const struct vfs_path from_here = {.directory = AT_FDCWD};

static int64_t mount_share(const char *source, const char *target)
{
    if (source && __probe_length(source, VFS_PATH_SIZE) < 0) {
        return -EFAULT;
    }
    if (!source || source[0] < '0' || source[0] > '9' || source[1] != '\0') {
        return -ENODEV;
    }
    struct vfs_share share = {.number = (uint32_t)(source[0] - '0')};
    return ask_vfs_mount_share(ENDPOINT_VFS, share, __vfs_path(target));
}

int mount(const char *source, const char *target, const char *type, unsigned long flags,
          const void *options)
{
    if ((type && __probe_length(type, VFS_PATH_SIZE) < 0) ||
        !NULL_OR_READABLE((const char *)options)) {
        return (int)__vfs_result(-EFAULT);
    }
    if (!type || flags != 0 || (options && *(const char *)options != '\0')) {
        return (int)__vfs_result(-EINVAL);
    }
    if (strcmp(type, "hostfs") == 0) {
        return (int)__vfs_result(mount_share(source, target));
    }
    return (int)__vfs_result(strcmp(type, "tmpfs") == 0
                                 ? ask_vfs_mount(ENDPOINT_VFS, from_here, __vfs_path(target))
                                 : -ENODEV);
}

int umount(const char *target)
{
    return (int)__vfs_result(ask_vfs_unmount(ENDPOINT_VFS, from_here, __vfs_path(target)));
}
