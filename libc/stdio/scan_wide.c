/* The input of wscanf's engine. Its window is one character, which is all that it may put back. */
#include "libc/musl/internal/engine.h"
#include "stream.h"

/* What the narrow engine sees in place of a character that ASCII lacks. */
#define NOT_ASCII 0x80

struct input {
    struct engine engine;
    unsigned char window;
};

int __engine_scan_number(struct engine *engine, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int count = __engine_scan(engine, format, arguments);
    va_end(arguments);
    return count;
}

static size_t show(struct engine *engine, wint_t character, unsigned char *first)
{
    struct input *input = (struct input *)engine;
    if (character == WEOF) {
        return 0;
    }
    engine->wide = character;
    *first = input->window = (unsigned)character < NOT_ASCII ? (unsigned char)character : NOT_ASCII;
    return 1;
}

/* Returns the character that was read and not used, or WEOF. */
static wint_t scan_wide(size_t (*next)(struct engine *, unsigned char *, size_t), void *source,
                        const wchar_t *format, va_list arguments, int *count)
{
    struct input input = {.engine = {.cookie = source, .read = next}};
    input.engine.rpos = input.engine.rend = &input.window + 1;
    *count = __engine_scan_wide(&input.engine, format, arguments);
    return input.engine.rpos != input.engine.rend ? input.engine.wide : WEOF;
}

static size_t next_of_stream(struct engine *engine, unsigned char *first, size_t)
{
    return show(engine, __stream_get_wide(engine->cookie), first);
}

int vfwscanf(FILE *restrict stream, const wchar_t *restrict format, va_list arguments)
{
    int count;
    stream_lock(stream);
    stream_orient(stream, true);
    (void)ungetwc(scan_wide(next_of_stream, stream, format, arguments, &count), stream);
    stream_unlock(stream);
    return count;
}

static size_t next_of_string(struct engine *engine, unsigned char *first, size_t)
{
    const wchar_t **rest = (const wchar_t **)engine->cookie;
    return show(engine, **rest != L'\0' ? (wint_t) * (*rest)++ : WEOF, first);
}

int vswscanf(const wchar_t *restrict text, const wchar_t *restrict format, va_list arguments)
{
    int count;
    const wchar_t *rest = text;
    (void)scan_wide(next_of_string, (void *)&rest, format, arguments, &count);
    return count;
}
