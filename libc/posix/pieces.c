#include "pieces.h"

#include "probe.h"
#include "vfs_client.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

int __pieces_stage(struct staging *staging, const struct iovec *pieces, int count,
                   enum direction direction, const struct staging_heap *heap)
{
    if (!__can_read(pieces, (size_t)count * sizeof *pieces)) {
        return -EFAULT;
    }
    size_t total = 0;
    for (int i = 0; i < count; i++) {
        if (pieces[i].iov_len > SSIZE_MAX - total) {
            return -EINVAL;
        }
        total += pieces[i].iov_len;
    }
    staging->pieces = pieces;
    staging->size = vfs_limit_size(total);
    staging->heap = direction == SCATTERING && total > STREAM_BYTES ? NULL : heap;
    if (total <= sizeof staging->small) {
        staging->bytes = staging->small;
    } else if (staging->heap != NULL) {
        staging->bytes = heap->allocate(staging->size);
    } else {
        staging->bytes =
            mmap(NULL, staging->size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    }
    return staging->bytes == NULL || staging->bytes == MAP_FAILED ? -ENOMEM : 0;
}

void __pieces_unstage(struct staging *staging)
{
    int saved = errno;
    if (staging->bytes != staging->small && staging->heap != NULL) {
        staging->heap->release(staging->bytes);
    } else if (staging->bytes != staging->small) {
        munmap(staging->bytes, staging->size);
    }
    errno = saved;
}

static size_t share(const struct iovec *piece, size_t left)
{
    return piece->iov_len < left ? piece->iov_len : left;
}

int __pieces_gather(const struct staging *staging)
{
    const struct iovec *piece = staging->pieces;
    for (size_t done = 0; done < staging->size; piece++) {
        size_t size = share(piece, staging->size - done);
        if (!__can_read(piece->iov_base, size)) {
            return -EFAULT;
        }
        memcpy(staging->bytes + done, piece->iov_base, size);
        done += size;
    }
    return 0;
}

static size_t writable_bytes(char *memory, size_t size)
{
    size_t done = 0;
    while (done < size) {
        size_t part = MIN(size - done, PAGE_BYTES - (uintptr_t)(memory + done) % PAGE_BYTES);
        if (!__can_write(memory + done, part)) {
            break;
        }
        done += part;
    }
    return done;
}

size_t __pieces_room(const struct staging *staging, size_t wanted)
{
    size_t room = 0;
    wanted = MIN(wanted, staging->size);
    for (const struct iovec *piece = staging->pieces; room < wanted; piece++) {
        size_t size = share(piece, wanted - room);
        size_t writable = writable_bytes(piece->iov_base, size);
        room += writable;
        if (writable < size) {
            break;
        }
    }
    return room;
}

void __pieces_scatter(const struct staging *staging, int64_t size)
{
    const struct iovec *piece = staging->pieces;
    for (int64_t done = 0; done < size; piece++) {
        size_t part = share(piece, (size_t)(size - done));
        memcpy(piece->iov_base, staging->bytes + done, part);
        done += (int64_t)part;
    }
}
