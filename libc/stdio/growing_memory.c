/*
 * open_memstream and open_wmemstream: a stream that writes to a buffer which grows.
 * Lengths count elements, which are bytes or wide characters. All past `length` are zero.
 */
#include "stream.h"

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define FIRST_CAPACITY 64

struct memory {
    char *bytes;
    size_t element_size;
    size_t capacity;
    size_t length;
    size_t position;
    void *shown_buffer; /* the caller's pointer, of either type */
    size_t *shown_length;
};

static void show(const struct memory *memory)
{
    memcpy(memory->shown_buffer, (const void *)&memory->bytes, sizeof memory->bytes);
    *memory->shown_length = MIN(memory->length, memory->position);
}

static bool grow(struct memory *memory, size_t needed)
{
    size_t capacity = MAX(needed, 2 * memory->capacity);
    char *bytes = reallocarray(memory->bytes, capacity, memory->element_size);
    if (bytes == NULL) {
        return false;
    }
    memset(bytes + (memory->capacity * memory->element_size), 0,
           (capacity - memory->capacity) * memory->element_size);
    memory->bytes = bytes;
    memory->capacity = capacity;
    return true;
}

static ssize_t write_memory(struct _reent *, void *cookie, const char *bytes, size_t size)
{
    struct memory *memory = cookie;
    size_t count = size / memory->element_size;
    size_t end = memory->position + count;
    if (end >= memory->capacity && !grow(memory, end + 1)) {
        return -1;
    }
    size = count * memory->element_size;
    memcpy(memory->bytes + (memory->position * memory->element_size), bytes, size);
    memory->position = end;
    memory->length = MAX(memory->length, end);
    show(memory);
    return (ssize_t)size;
}

static fpos_t seek_memory(struct _reent *, void *cookie, fpos_t offset, int whence)
{
    struct memory *memory = cookie;
    size_t origin = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? memory->position : memory->length;
    size_t position = origin + (size_t)offset;
    if (position > PTRDIFF_MAX) {
        errno = EINVAL;
        return -1;
    }
    memory->position = position;
    show(memory);
    return (fpos_t)position;
}

/* What lies past the position is no part of the result. */
static int close_memory(struct _reent *, void *cookie)
{
    struct memory *memory = cookie;
    show(memory);
    memset(memory->bytes + (*memory->shown_length * memory->element_size), 0, memory->element_size);
    free(memory);
    return 0;
}

static FILE *open_memory(void *buffer, size_t *length, size_t element_size)
{
    static const struct stream_operations operations = {NULL, write_memory, seek_memory,
                                                        close_memory};
    if (buffer == NULL || length == NULL) {
        errno = EINVAL;
        return NULL;
    }
    bool is_wide = element_size > 1;
    char *bytes = calloc(FIRST_CAPACITY, element_size);
    struct memory *memory = bytes != NULL ? malloc(sizeof *memory) : NULL;
    int flags = is_wide ? __SWR | __SNBF : __SWR;
    FILE *stream = memory != NULL ? __stream_create(flags, memory, &operations) : NULL;
    if (stream == NULL) {
        free(bytes);
        return NULL;
    }
    stream->_flags2 |= STREAM_IS_MEMORY | (is_wide ? STREAM_HOLDS_WIDE : 0);
    stream_orient(stream, is_wide);
    *memory = (struct memory){.bytes = bytes,
                              .element_size = element_size,
                              .capacity = FIRST_CAPACITY,
                              .shown_buffer = buffer,
                              .shown_length = length};
    show(memory);
    return stream;
}

FILE *open_memstream(char **buffer, size_t *length)
{
    return open_memory((void *)buffer, length, sizeof **buffer);
}

FILE *open_wmemstream(wchar_t **buffer, size_t *length)
{
    return open_memory((void *)buffer, length, sizeof **buffer);
}
