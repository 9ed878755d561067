/* Reading, writing and seeking. */
#include "vfs_client.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

static ssize_t read_bytes(struct vfs_transfer transfer, void *bytes, size_t size)
{
    union vfs_read_call call = vfs_read_call(transfer, buffer_out(bytes, vfs_limit_size(size)));
    return __vfs_call_as_job(&call.message, &call.arguments.options, SIGTTIN);
}

static ssize_t write_bytes(struct vfs_transfer transfer, const void *bytes, size_t size)
{
    union vfs_write_call call = vfs_write_call(transfer, buffer_in(bytes, vfs_limit_size(size)));
    ssize_t count = __vfs_call_as_job(&call.message, &call.arguments.options, SIGTTOU);
    if (count >= 0 ? (size_t)count < size : errno == EPIPE || errno == EFBIG) {
        __vfs_raise_after_write(call.reply);
    }
    return count;
}

static struct vfs_transfer at(int descriptor, off_t position)
{
    return (struct vfs_transfer){
        .descriptor = descriptor, .options = VFS_POSITIONED, .position = position};
}

ssize_t read(int descriptor, void *bytes, size_t size)
{
    return read_bytes((struct vfs_transfer){.descriptor = descriptor}, bytes, size);
}

ssize_t write(int descriptor, const void *bytes, size_t size)
{
    return write_bytes((struct vfs_transfer){.descriptor = descriptor}, bytes, size);
}

ssize_t pread(int descriptor, void *bytes, size_t size, off_t position)
{
    return read_bytes(at(descriptor, position), bytes, size);
}

ssize_t pwrite(int descriptor, const void *bytes, size_t size, off_t position)
{
    return write_bytes(at(descriptor, position), bytes, size);
}

off_t lseek(int descriptor, off_t offset, int whence)
{
    struct vfs_seek seek = {.descriptor = descriptor, .whence = whence, .offset = offset};
    return __vfs_result(ask_vfs_seek(ENDPOINT_VFS, seek));
}
