/* A tmpfs has no source, so vfs is told only where. */
#include "probe.h"
#include "vfs_client.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mount.h>

static int call_on(enum vfs_request type, const char *target)
{
    struct vfs_path arguments = {.directory = AT_FDCWD};
    return (int)__vfs_call_on_path(type, arguments, target, VFS_NO_BUFFER);
}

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
    return strcmp(type, "tmpfs") == 0 ? call_on(VFS_MOUNT, target) : (int)__vfs_result(-ENODEV);
}

int umount(const char *target)
{
    return call_on(VFS_UNMOUNT, target);
}
