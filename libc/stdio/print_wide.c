/* Where the output of wprintf's engine goes. It has no window: each character is a call. */
#include "libc/musl/internal/engine.h"
#include "stream.h"

struct wide_string {
    wchar_t *next;
    size_t room;
};

int __engine_print_number(struct engine *engine, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = __engine_print(engine, format, arguments);
    va_end(arguments);
    return length;
}

/* The bytes are a number's, and so in ASCII. */
static void widen(struct engine *engine, const unsigned char *bytes, size_t size)
{
    for (size_t index = 0; index < size && !(engine->flags & F_ERR); index++) {
        engine->write_wide(engine, bytes[index]);
    }
}

static int print_wide(void (*put)(struct engine *, wchar_t), void *target, const wchar_t *format,
                      va_list arguments)
{
    struct engine engine = {.cookie = target, .write = widen, .write_wide = put, .buf_size = 1};
    return __engine_print_wide(&engine, format, arguments);
}

static void put_in_stream(struct engine *engine, wchar_t character)
{
    if (__stream_put_wide(character, engine->cookie) == WEOF) {
        engine->flags |= F_ERR;
    }
}

int vfwprintf(FILE *restrict stream, const wchar_t *restrict format, va_list arguments)
{
    stream_lock(stream);
    stream_orient(stream, true);
    int length = print_wide(put_in_stream, stream, format, arguments);
    stream_unlock(stream);
    return length;
}

static void put_in_string(struct engine *engine, wchar_t character)
{
    struct wide_string *string = engine->cookie;
    if (string->room == 0 || (wint_t)character == WEOF) {
        engine->flags |= F_ERR;
    } else {
        *string->next++ = character;
        string->room--;
    }
}

int vswprintf(wchar_t *restrict text, size_t capacity, const wchar_t *restrict format,
              va_list arguments)
{
    if (capacity == 0) {
        return -1;
    }
    struct wide_string string = {text, capacity - 1};
    int length = print_wide(put_in_string, &string, format, arguments);
    *string.next = L'\0';
    return length;
}
