/* Each process has its own root directory, which its children inherit. */
#include "vfs_client.h"

#include <fcntl.h>
#include <unistd.h>

int chroot(const char *path)
{
    struct vfs_path arguments = {.directory = AT_FDCWD};
    return (int)__vfs_result(ask_vfs_change_root(ENDPOINT_VFS, arguments, __vfs_path(path)));
}
