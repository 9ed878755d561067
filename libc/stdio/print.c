/* Where the output of printf's engine goes: to a string, a stream or a descriptor. */
#include "libc/musl/internal/engine.h"
#include "stream.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

/* So much reaches even an unbuffered stream in one write. */
#define RELAY_BYTES 1024
#define USUAL_BYTES 256

struct relay {
    struct engine engine;
    bool (*deliver)(void *target, const unsigned char *bytes, size_t size);
    unsigned char window[RELAY_BYTES];
};

static void keep_what_fits(struct engine *engine, const unsigned char *bytes, size_t)
{
    memcpy(engine->wpos, bytes, (size_t)(engine->wend - engine->wpos));
    engine->wpos = engine->wend;
}

int vsnprintf(char *restrict text, size_t capacity, const char *restrict format, va_list arguments)
{
    unsigned char nowhere;
    unsigned char *start = capacity > 0 ? (unsigned char *)text : &nowhere;
    struct engine engine = {.wpos = start,
                            .wend = start + (capacity > 0 ? MIN(capacity - 1, INT_MAX) : 0),
                            .write = keep_what_fits,
                            .buf_size = 1};
    int length = __engine_print(&engine, format, arguments);
    *engine.wpos = '\0';
    return length;
}

int vasprintf(char **restrict text, const char *restrict format, va_list arguments)
{
    char attempt[USUAL_BYTES];
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(attempt, sizeof attempt, format, again);
    va_end(again);
    size_t size = (size_t)length + 1;
    *text = length >= 0 ? malloc(size) : NULL;
    if (*text == NULL) {
        return -1;
    }
    if (size > sizeof attempt) {
        return vsnprintf(*text, size, format, arguments);
    }
    memcpy(*text, attempt, size);
    return length;
}

static void pass_on(struct relay *relay, const unsigned char *bytes, size_t size)
{
    struct engine *engine = &relay->engine;
    if (size > 0 && !(engine->flags & F_ERR) && !relay->deliver(engine->cookie, bytes, size)) {
        engine->flags |= F_ERR;
    }
}

static void empty_window(struct relay *relay)
{
    pass_on(relay, relay->window, (size_t)(relay->engine.wpos - relay->window));
    relay->engine.wpos = relay->window;
}

static void overflow(struct engine *engine, const unsigned char *bytes, size_t size)
{
    struct relay *relay = (struct relay *)engine;
    empty_window(relay);
    if (size < sizeof relay->window) {
        engine->wpos = mempcpy(relay->window, bytes, size);
    } else {
        pass_on(relay, bytes, size);
    }
}

static inline int print_through(bool (*deliver)(void *, const unsigned char *, size_t),
                                void *target, const char *format, va_list arguments)
{
    struct relay relay;
    relay.deliver = deliver;
    relay.engine = (struct engine){.cookie = target,
                                   .wpos = relay.window,
                                   .wend = relay.window + sizeof relay.window,
                                   .write = overflow,
                                   .buf_size = 1};
    int length = __engine_print(&relay.engine, format, arguments);
    empty_window(&relay);
    return relay.engine.flags & F_ERR ? -1 : length;
}

static bool deliver_to_stream(void *target, const unsigned char *bytes, size_t size)
{
    FILE *stream = target;
    if (stream->_w > 0 && size < (size_t)stream->_w) {
        memcpy(stream->_p, bytes, size);
        stream->_p += size;
        stream->_w -= (int)size;
        return true;
    }
    return _fwrite_unlocked_r(_REENT, bytes, 1, size, stream) == size;
}

int vfprintf(FILE *restrict stream, const char *restrict format, va_list arguments)
{
    stream_lock(stream);
    stream_orient(stream, false);
    int length = print_through(deliver_to_stream, stream, format, arguments);
    stream_unlock(stream);
    return length;
}

static bool deliver_to_descriptor(void *target, const unsigned char *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = write(*(int *)target, bytes + done, size - done);
        if (written <= 0) {
            return false;
        }
        done += (size_t)written;
    }
    return true;
}

int vdprintf(int descriptor, const char *restrict format, va_list arguments)
{
    return print_through(deliver_to_descriptor, &descriptor, format, arguments);
}
