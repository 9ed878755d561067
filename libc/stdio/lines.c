/* Reading a line of any length, a buffer at a time. */
#include "stream.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define LEAST_CAPACITY 128

static bool make_room(char **line, size_t *capacity, size_t needed)
{
    if (*line != NULL && *capacity >= needed) {
        return true;
    }
    size_t wanted = MAX(needed, *line == NULL ? LEAST_CAPACITY : 2 * *capacity);
    char *grown = realloc(*line, wanted);
    if (grown != NULL) {
        *line = grown;
        *capacity = wanted;
    }
    return grown != NULL;
}

static ssize_t read_line(char **line, size_t *capacity, int delimiter, FILE *stream)
{
    size_t length = 0;
    for (const unsigned char *end = NULL; end == NULL;) {
        if (stream->_r <= 0 && __srefill_r(_REENT, stream) != 0) {
            break;
        }
        end = memchr(stream->_p, delimiter, (size_t)stream->_r);
        size_t size = end != NULL ? (size_t)(end + 1 - stream->_p) : (size_t)stream->_r;
        if (!make_room(line, capacity, length + size + 1)) {
            stream->_flags |= __SERR;
            return -1;
        }
        memcpy(*line + length, stream->_p, size);
        stream->_p += size;
        stream->_r -= (int)size;
        length += size;
        (*line)[length] = '\0';
    }
    return length > 0 ? (ssize_t)length : -1;
}

ssize_t getdelim(char **restrict line, size_t *restrict capacity, int delimiter,
                 FILE *restrict stream)
{
    if (line == NULL || capacity == NULL) {
        errno = EINVAL;
        return -1;
    }
    stream_lock(stream);
    ssize_t length = read_line(line, capacity, delimiter, stream);
    stream_unlock(stream);
    return length;
}

ssize_t getline(char **restrict line, size_t *restrict capacity, FILE *restrict stream)
{
    return getdelim(line, capacity, '\n', stream);
}
