/* readv and writev. */
#include "pieces.h"
#include "vfs_client.h"

#include <errno.h>
#include <unistd.h>

static int stage(struct staging *staging, const struct iovec *vectors, int count)
{
    return (int)__vfs_result(
        count < 0 || count > IOV_MAX ? -EINVAL : __pieces_stage(staging, vectors, count));
}

/* It asks for no more than it can store, so a bad piece loses no data. */
ssize_t readv(int descriptor, const struct iovec *vectors, int count)
{
    struct staging staging;
    if (stage(&staging, vectors, count)) {
        return -1;
    }
    size_t room = __pieces_room(&staging);
    ssize_t result = room == 0 && staging.size > 0 ? __vfs_result(-EFAULT)
                                                   : read(descriptor, staging.bytes, room);
    __pieces_scatter(&staging, result);
    __pieces_unstage(&staging);
    return result;
}

ssize_t writev(int descriptor, const struct iovec *vectors, int count)
{
    struct staging staging;
    if (stage(&staging, vectors, count)) {
        return -1;
    }
    int error = __pieces_gather(&staging);
    ssize_t result = error ? __vfs_result(error) : write(descriptor, staging.bytes, staging.size);
    __pieces_unstage(&staging);
    return result;
}
