/* fmemopen: a stream on a buffer of a fixed size. */
#include "stream.h"

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

struct memory {
    char *bytes;
    size_t capacity;
    size_t length;
    size_t position;
    int flags;
    char own_bytes[]; /* if the caller gave none */
};

static ssize_t read_memory(struct _reent *, void *cookie, char *bytes, size_t size)
{
    struct memory *memory = cookie;
    size = MIN(size, memory->length - MIN(memory->position, memory->length));
    memcpy(bytes, memory->bytes + memory->position, size);
    memory->position += size;
    return (ssize_t)size;
}

/* Only a write that lengthens the contents ends them with a null. */
static ssize_t write_memory(struct _reent *, void *cookie, const char *bytes, size_t size)
{
    struct memory *memory = cookie;
    if (memory->flags & __SAPP) {
        memory->position = memory->length;
    }
    size = MIN(size, memory->capacity - memory->position);
    if (size == 0) {
        errno = ENOSPC;
        return -1;
    }
    memcpy(memory->bytes + memory->position, bytes, size);
    memory->position += size;
    if (memory->position > memory->length) {
        memory->length = memory->position;
        if (memory->length < memory->capacity) {
            memory->bytes[memory->length] = '\0';
        } else if (!(memory->flags & (__SRW | __SAPP))) {
            memory->bytes[memory->capacity - 1] = '\0';
        }
    }
    return (ssize_t)size;
}

static fpos_t seek_memory(struct _reent *, void *cookie, fpos_t offset, int whence)
{
    struct memory *memory = cookie;
    size_t origin = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? memory->position : memory->length;
    size_t position = origin + (size_t)offset;
    if (position > memory->capacity) {
        errno = EINVAL;
        return -1;
    }
    memory->position = position;
    return (fpos_t)position;
}

static int close_memory(struct _reent *, void *cookie)
{
    free(cookie);
    return 0;
}

FILE *fmemopen(void *restrict buffer, size_t capacity, const char *restrict mode)
{
    static const struct stream_operations operations = {read_memory, write_memory, seek_memory,
                                                        close_memory};
    int flags = __sflags(_REENT, mode, &(int){0});
    if (flags == 0) {
        return NULL;
    }
    struct memory *memory =
        calloc(1, sizeof *memory + (buffer != NULL ? 0 : MIN(capacity, PTRDIFF_MAX)));
    FILE *stream = __stream_create(flags, memory, &operations);
    if (stream == NULL) {
        return NULL;
    }
    stream->_flags2 |= STREAM_IS_MEMORY;
    memory->bytes = buffer != NULL ? buffer : memory->own_bytes;
    memory->capacity = capacity;
    memory->flags = flags;
    if (mode[0] == 'r') {
        memory->length = capacity;
    } else if (mode[0] == 'a') {
        memory->length = memory->position = strnlen(memory->bytes, capacity);
    } else if (capacity > 0) {
        memory->bytes[0] = '\0';
    }
    return stream;
}
