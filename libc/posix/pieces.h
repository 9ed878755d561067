/*
 * The pieces of a readv, a writev or a socket's message. They go through one buffer, so that each
 * call is a single transfer, and as atomic. Errors are negated.
 */
#ifndef POSIX_PIECES_H
#define POSIX_PIECES_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/uio.h>

enum direction {
    GATHERING,
    SCATTERING,
};

struct staging {
    const struct iovec *pieces;
    char *bytes;
    size_t size;
    bool is_mapped; /* a large read may find little, so its buffer gets frames only as it fills */
    char small[PIPE_BUF];
};

/* `count` is from zero to IOV_MAX. If this succeeds, __pieces_unstage must follow. */
int __pieces_stage(struct staging *staging, const struct iovec *pieces, int count,
                   enum direction direction);
void __pieces_unstage(struct staging *staging);

/* Copies the pieces to the buffer. */
int __pieces_gather(const struct staging *staging);

/* No pipe, terminal or socket holds more, so no read that can't be undone gives more. */
#define STREAM_BYTES (128UL << 10)

/* How many of the first `wanted` bytes can be written. Trying a page gives it a frame. */
size_t __pieces_room(const struct staging *staging, size_t wanted);

/* Copies the start of the buffer, no more than there is room for, to the pieces. */
void __pieces_scatter(const struct staging *staging, int64_t size);

#endif
