/*
 * The table of all streams, under the names that newlib knows it by. The standard three need no
 * setting up. The table only grows, so it can be walked without its lock.
 */
#include "stream.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define STREAMS_A_BLOCK 4

#define STANDARD_STREAM(descriptor, flags)                                                         \
    [descriptor] = {._flags = (flags),                                                             \
                    ._file = (descriptor),                                                         \
                    ._cookie = &__sf[descriptor],                                                  \
                    ._read = __sread,                                                              \
                    ._write = __swrite,                                                            \
                    ._seek = __sseek,                                                              \
                    ._close = __sclose}

struct block {
    struct _glue link;
    FILE streams[STREAMS_A_BLOCK];
};

FILE __sf[] = {
    STANDARD_STREAM(STDIN_FILENO, __SRD),
    STANDARD_STREAM(STDOUT_FILENO, __SWR),
    STANDARD_STREAM(STDERR_FILENO, __SRW | __SNBF),
};
struct _glue __sglue = {._niobs = sizeof __sf / sizeof *__sf, ._iobs = __sf};

FILE *stdin = &__sf[STDIN_FILENO];
FILE *stdout = &__sf[STDOUT_FILENO];
FILE *stderr = &__sf[STDERR_FILENO];

static struct __lock table_lock;

void __sfp_lock_acquire(void)
{
    __lock_acquire(table_lock);
}

void __sfp_lock_release(void)
{
    __lock_release(table_lock);
}

static FILE *find_unused(void)
{
    for (struct _glue *link = &__sglue;; link = link->_next) {
        for (int index = 0; index < link->_niobs; index++) {
            if (link->_iobs[index]._flags == 0) {
                return &link->_iobs[index];
            }
        }
        if (link->_next == NULL) {
            struct block *block = calloc(1, sizeof *block);
            if (block == NULL) {
                return NULL;
            }
            block->link = (struct _glue){._niobs = STREAMS_A_BLOCK, ._iobs = block->streams};
            __atomic_store_n(&link->_next, &block->link, __ATOMIC_RELEASE);
        }
    }
}

/* Reserves an entry. Its lock stays as it is, since a walk of the table may be holding that. */
FILE *__sfp(struct _reent *)
{
    __sfp_lock_acquire();
    FILE *stream = find_unused();
    if (stream != NULL) {
        memset(stream, 0, offsetof(FILE, _lock));
        stream->_mbstate = (mbstate_t){0};
        stream->_flags2 = 0;
        stream->_file = -1;
        stream->_flags = STREAM_RESERVED;
    }
    __sfp_lock_release();
    return stream;
}

FILE *__stream_create(int flags, void *cookie, const struct stream_operations *operations)
{
    FILE *stream = cookie != NULL ? __sfp(_REENT) : NULL;
    if (stream == NULL) {
        free(cookie);
        return NULL;
    }
    stream_lock(stream);
    stream->_cookie = cookie;
    stream->_read = operations->read;
    stream->_write = operations->write;
    stream->_seek = operations->seek;
    stream->_close = operations->close;
    stream->_flags = (short)flags;
    stream_unlock(stream);
    return stream;
}

int _fwalk_sglue(struct _reent *state, int (*visit)(struct _reent *, FILE *), struct _glue *link)
{
    int result = 0;
    for (; link != NULL; link = link->_next) {
        for (FILE *stream = link->_iobs; stream < link->_iobs + link->_niobs; stream++) {
            if (stream->_flags != 0 && stream->_flags != STREAM_RESERVED) {
                result |= visit(state, stream);
            }
        }
    }
    return result;
}

/* A thread that waits for input holds its stream, perhaps for ever. That one is passed over. */
static int flush(struct _reent *state, FILE *stream)
{
    if (stream->_flags & __SWR) {
        __lock_acquire_recursive(stream->_lock);
    } else if (stream->_bf._base == NULL || __lock_try_acquire_recursive(stream->_lock) != 0) {
        return 0;
    }
    int result = stream->_flags != 0 ? __sflush_r(state, stream) : 0;
    __lock_release_recursive(stream->_lock);
    return result;
}

int __flush_streams(void)
{
    return _fwalk_sglue(_REENT, flush, &__sglue);
}

/* By now the memory may be a freed object, or a frame of `main`. */
static int flush_unless_memory(struct _reent *state, FILE *stream)
{
    return stream->_flags2 & STREAM_IS_MEMORY ? 0 : flush(state, stream);
}

/* The streams stay open, because other threads may still be using them. */
static void flush_at_exit(void)
{
    (void)_fwalk_sglue(_REENT, flush_unless_memory, &__sglue);
}

void (*__stdio_exit_handler)(void) = flush_at_exit;
