/* A tmpfs has no source, so vfs is told only where. */
#include "probe.h"
#include "vfs_client.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mount.h>

static const struct vfs_path from_here = {.directory = AT_FDCWD};

int mount(const char *source, const char *target, const char *type, unsigned long flags,
          const void *options)
{
    (void)source;
    if ((type && __probe_length(type, VFS_PATH_SIZE) < 0) ||
        !NULL_OR_READABLE((const char *)options)) {
        return (int)__vfs_result(-EFAULT);
    }
    if (!type || flags != 0 || (options && *(const char *)options != '\0')) {
        return (int)__vfs_result(-EINVAL);
    }
    return (int)__vfs_result(strcmp(type, "tmpfs") == 0
                                 ? ask_vfs_mount(ENDPOINT_VFS, from_here, __vfs_path(target))
                                 : -ENODEV);
}

int umount(const char *target)
{
    return (int)__vfs_result(ask_vfs_unmount(ENDPOINT_VFS, from_here, __vfs_path(target)));
}
