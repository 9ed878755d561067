/* readv and writev go through one buffer, so that each is a single read or write, and as atomic. */
#include "vfs_client.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

struct staging {
    char *bytes;
    size_t size;
    char small[PIPE_BUF];
};

static int stage(struct staging *staging, const struct iovec *vectors, int count)
{
    if (count < 0 || count > IOV_MAX) {
        return (int)__vfs_result(-EINVAL);
    }
    size_t total = 0;
    for (int i = 0; i < count; i++) {
        if (vectors[i].iov_len > SSIZE_MAX - total) {
            return (int)__vfs_result(-EINVAL);
        }
        total += vectors[i].iov_len;
    }
    staging->size = vfs_limit_size(total);
    staging->bytes = total <= sizeof staging->small ? staging->small : malloc(staging->size);
    return staging->bytes ? 0 : -1;
}

static void unstage(struct staging *staging)
{
    if (staging->bytes != staging->small) {
        int saved = errno;
        free(staging->bytes);
        errno = saved;
    }
}

static size_t share(const struct iovec *vector, size_t left)
{
    return vector->iov_len < left ? vector->iov_len : left;
}

ssize_t readv(int descriptor, const struct iovec *vectors, int count)
{
    struct staging staging;
    if (stage(&staging, vectors, count)) {
        return -1;
    }
    ssize_t result = read(descriptor, staging.bytes, staging.size);
    for (size_t done = 0; (ssize_t)done < result; vectors++) {
        size_t size = share(vectors, (size_t)result - done);
        memcpy(vectors->iov_base, staging.bytes + done, size);
        done += size;
    }
    unstage(&staging);
    return result;
}

ssize_t writev(int descriptor, const struct iovec *vectors, int count)
{
    struct staging staging;
    if (stage(&staging, vectors, count)) {
        return -1;
    }
    for (size_t done = 0; done < staging.size; vectors++) {
        size_t size = share(vectors, staging.size - done);
        memcpy(staging.bytes + done, vectors->iov_base, size);
        done += size;
    }
    ssize_t result = write(descriptor, staging.bytes, staging.size);
    unstage(&staging);
    return result;
}
