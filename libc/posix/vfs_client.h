/* Calling vfs. Each function returns what POSIX does: the result, or -1 with errno set. */
#ifndef POSIX_VFS_CLIENT_H
#define POSIX_VFS_CLIENT_H

#include "interfaces/protocols/vfs.h"

#include <riffle/ipc.h>

int64_t __vfs_result(int64_t result);

/* For a request that never waits. */
int64_t __vfs_call(struct message *message);

/*
 * For a request that may wait, or that a terminal may refuse to a background job. That job is
 * stopped with `stop_signal`. `options` points into the message.
 */
int64_t __vfs_call_as_job(struct message *message, uint32_t *options, int stop_signal);

/* Raises the signal that a vfs_written asks for. */
void __vfs_raise_after_write(const struct message *message);

/* Puts a path in one of the message's buffers. */
int __vfs_lend_path(struct message *message, unsigned index, const char *path);

/* For a request whose payload is a vfs_path; `second` is its other buffer. */
int64_t __vfs_call_on_path(enum vfs_request type, struct vfs_path arguments, const char *path,
                           struct buffer second);

/* The same about a descriptor, where AT_FDCWD is as bad as any other negative number. */
int64_t __vfs_call_on_descriptor(enum vfs_request type, struct vfs_path arguments,
                                 struct buffer second);

#define VFS_NO_BUFFER ((struct buffer){.access = 0})

static inline int32_t vfs_real_descriptor(int descriptor)
{
    return descriptor < 0 ? -1 : descriptor;
}

/* A buffer holds less than 4 GiB, and a count must fit the result. */
static inline size_t vfs_limit_size(size_t size)
{
    return size < VFS_TRANSFER_LIMIT ? size : VFS_TRANSFER_LIMIT;
}

#endif
