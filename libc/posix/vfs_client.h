/* Calling vfs. Each function returns what POSIX does: the result, or -1 with errno set. */
#ifndef POSIX_VFS_CLIENT_H
#define POSIX_VFS_CLIENT_H

#include "interfaces/protocols/vfs.h"

#include <riffle/ipc.h>

int64_t __vfs_result(int64_t result);

/*
 * For a request that may wait, or that a terminal may refuse to a background job. That job is
 * stopped with `stop_signal`. `options` points into the message.
 */
int64_t __vfs_call_as_job(struct message *message, uint32_t *options, int stop_signal);

/* Raises the signal that a vfs_written asks for. */
void __vfs_raise_after_write(struct vfs_written written);

/* A path, to lend. For one that can't be read, a buffer that vfs can't read either. */
struct buffer __vfs_path(const char *path);

/* With NO_BUFFER for the path, names a descriptor. AT_FDCWD is as bad as any negative number. */
static inline struct vfs_path vfs_at_descriptor(int descriptor)
{
    return (struct vfs_path){.directory = descriptor < 0 ? -1 : descriptor};
}

/* A buffer holds less than 4 GiB, and a count must fit the result. */
static inline size_t vfs_limit_size(size_t size)
{
    return size < VFS_TRANSFER_LIMIT ? size : VFS_TRANSFER_LIMIT;
}

#endif
