/* The inside of newlib's streams, for the files that complete them. */
#ifndef STDIO_STREAM_H
#define STDIO_STREAM_H

#include <stdbool.h>
#include <stdio.h>
#include <wchar.h>

/* In `_flags`: the entry is taken, but is not yet a stream. */
#define STREAM_RESERVED 1

/* In `_flags2`, beside newlib's. */
#define STREAM_IS_MEMORY  0x4 /* it writes to memory of the program's */
#define STREAM_HOLDS_WIDE 0x8 /* it takes each wchar_t as it is, and has no buffer */

struct stream_operations {
    ssize_t (*read)(struct _reent *, void *cookie, char *bytes, size_t size);
    ssize_t (*write)(struct _reent *, void *cookie, const char *bytes, size_t size);
    fpos_t (*seek)(struct _reent *, void *cookie, fpos_t offset, int whence);
    int (*close)(struct _reent *, void *cookie);
};

/* Makes a stream that has no descriptor. If that fails, frees the cookie, which may be NULL. */
FILE *__stream_create(int flags, void *cookie, const struct stream_operations *operations);

/* With the stream locked. */
wint_t __stream_get_wide(FILE *stream);
wint_t __stream_put_wide(wchar_t character, FILE *stream);

/* newlib's. __sflags gives a mode's `_flags` and its flags for `open`, or zero and EINVAL. */
int __sflags(struct _reent *, const char *mode, int *open_flags);
int __sflush_r(struct _reent *, FILE *stream);
int __srefill_r(struct _reent *, FILE *stream);
size_t _fwrite_unlocked_r(struct _reent *, const void *items, size_t size, size_t count, FILE *);
ssize_t __sread(struct _reent *, void *stream, char *bytes, size_t size);
ssize_t __swrite(struct _reent *, void *stream, const char *bytes, size_t size);
fpos_t __sseek(struct _reent *, void *stream, fpos_t offset, int whence);
int __sclose(struct _reent *, void *stream);

static inline void stream_lock(FILE *stream)
{
    if (__is_threaded && !(stream->_flags2 & __SNLK)) {
        _flockfile(stream);
    }
}

static inline void stream_unlock(FILE *stream)
{
    if (__is_threaded && !(stream->_flags2 & __SNLK)) {
        _funlockfile(stream);
    }
}

/* The first use decides. */
static inline void stream_orient(FILE *stream, bool is_wide)
{
    if (!(stream->_flags & __SORD)) {
        stream->_flags |= __SORD;
        stream->_flags2 = (stream->_flags2 & ~__SWID) | (is_wide ? __SWID : 0);
    }
}

#endif
