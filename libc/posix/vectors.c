/* readv and writev. */
#include "pieces.h"
#include "vfs_client.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static int stage(struct staging *staging, const struct iovec *vectors, int count,
                 enum direction direction)
{
    static const struct staging_heap heap = {malloc, free};
    return (int)__vfs_result(count < 0 || count > IOV_MAX
                                 ? -EINVAL
                                 : __pieces_stage(staging, vectors, count, direction, &heap));
}

/* A bad piece loses no data: a stream is asked for no more than fits, and a file gets it back. */
ssize_t readv(int descriptor, const struct iovec *vectors, int count)
{
    struct staging staging;
    if (stage(&staging, vectors, count, SCATTERING)) {
        return -1;
    }
    size_t room = __pieces_room(&staging, STREAM_BYTES);
    /* If the first piece is partly bad, the result depends on how much there is to read. */
    if (room > 0 && room < STREAM_BYTES && room < vectors[0].iov_len) {
        __pieces_unstage(&staging);
        return read(descriptor, vectors[0].iov_base, vectors[0].iov_len);
    }
    size_t size = room < STREAM_BYTES ? room : staging.size;
    ssize_t result = room == 0 && staging.size > 0 ? __vfs_result(-EFAULT)
                                                   : read(descriptor, staging.bytes, size);
    if (result > (ssize_t)room) {
        ssize_t stored = (ssize_t)__pieces_room(&staging, (size_t)result);
        if (stored < result) {
            (void)lseek(descriptor, stored - result, SEEK_CUR);
        }
        result = stored;
    }
    __pieces_scatter(&staging, result);
    __pieces_unstage(&staging);
    return result;
}

ssize_t writev(int descriptor, const struct iovec *vectors, int count)
{
    struct staging staging;
    if (stage(&staging, vectors, count, GATHERING)) {
        return -1;
    }
    int error = __pieces_gather(&staging);
    ssize_t result = error ? __vfs_result(error) : write(descriptor, staging.bytes, staging.size);
    __pieces_unstage(&staging);
    return result;
}
