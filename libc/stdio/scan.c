/* A stream as the input of scanf's engine, whose window is the stream's own buffer. */
#include "libc/musl/internal/engine.h"
#include "stream.h"

static void show_buffer(struct engine *engine, const FILE *stream)
{
    engine->rpos = stream->_p;
    engine->rend = stream->_p + stream->_r;
}

static void note_progress(const struct engine *engine, FILE *stream)
{
    stream->_p = engine->rpos;
    stream->_r = (int)(engine->rend - engine->rpos);
}

static size_t refill(struct engine *engine, unsigned char *first, size_t)
{
    FILE *stream = engine->cookie;
    if (stream->_r > 0) {
        note_progress(engine, stream);
    }
    if (__srefill_r(_REENT, stream) != 0) {
        return 0;
    }
    show_buffer(engine, stream);
    *first = *engine->rpos++;
    return 1;
}

int vfscanf(FILE *restrict stream, const char *restrict format, va_list arguments)
{
    /* While the stream has nothing to read, `_p` is not ours to move: it may be writing. */
    unsigned char nothing;
    struct engine engine = {.cookie = stream, .rpos = &nothing, .rend = &nothing, .read = refill};
    stream_lock(stream);
    stream_orient(stream, false);
    if (stream->_r > 0) {
        show_buffer(&engine, stream);
    }
    int count = __engine_scan(&engine, format, arguments);
    if (stream->_r > 0) {
        note_progress(&engine, stream);
    }
    stream_unlock(stream);
    return count;
}
