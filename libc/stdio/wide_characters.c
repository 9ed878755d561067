/* Wide characters on a stream, whose bytes are in the encoding of the current locale. */
#include "stream.h"

#include <errno.h>
#include <limits.h>

#undef getwc
#undef getwc_unlocked
#undef putwc
#undef putwc_unlocked

#define INVALID    ((size_t)-1)
#define INCOMPLETE ((size_t)-2)

static wint_t refuse(FILE *stream)
{
    stream->_flags |= __SERR;
    errno = EILSEQ;
    return WEOF;
}

wint_t __stream_get_wide(FILE *stream)
{
    stream_orient(stream, true);
    mbstate_t state = {0};
    for (bool has_begun = false;; has_begun = true) {
        int next = getc_unlocked(stream);
        if (next == EOF) {
            return has_begun && feof_unlocked(stream) ? refuse(stream) : WEOF;
        }
        wchar_t character;
        size_t size = mbrtowc(&character, &(char){(char)next}, 1, &state);
        if (size == INVALID) {
            /* The byte that broke a character off may start the next. */
            (void)ungetc(has_begun ? next : EOF, stream);
            return refuse(stream);
        }
        if (size != INCOMPLETE) {
            return (wint_t)character;
        }
    }
}

wint_t __stream_put_wide(wchar_t character, FILE *stream)
{
    stream_orient(stream, true);
    union {
        char bytes[MB_LEN_MAX];
        wchar_t whole;
    } encoded = {.whole = character};
    size_t size = stream->_flags2 & STREAM_HOLDS_WIDE
                      ? sizeof character
                      : wcrtomb(encoded.bytes, character, &(mbstate_t){0});
    if (size == INVALID) {
        return refuse(stream);
    }
    bool is_written = size == 1 ? putc_unlocked(encoded.bytes[0], stream) != EOF
                                : fwrite_unlocked(encoded.bytes, size, 1, stream) == 1;
    return is_written ? (wint_t)character : WEOF;
}

wint_t fgetwc(FILE *stream)
{
    stream_lock(stream);
    wint_t character = __stream_get_wide(stream);
    stream_unlock(stream);
    return character;
}

wint_t fputwc(wchar_t character, FILE *stream)
{
    stream_lock(stream);
    wint_t result = __stream_put_wide(character, stream);
    stream_unlock(stream);
    return result;
}

wint_t ungetwc(wint_t character, FILE *stream)
{
    char bytes[MB_LEN_MAX];
    size_t left = character == WEOF ? INVALID : wcrtomb(bytes, (wchar_t)character, &(mbstate_t){0});
    if (left == INVALID) {
        return WEOF;
    }
    stream_lock(stream);
    stream_orient(stream, true);
    while (left > 0 && ungetc((unsigned char)bytes[left - 1], stream) != EOF) {
        left--;
    }
    stream_unlock(stream);
    return left == 0 ? character : WEOF;
}

wchar_t *fgetws(wchar_t *restrict line, int capacity, FILE *restrict stream)
{
    int length = 0;
    wint_t last = 0;
    stream_lock(stream);
    while (length + 1 < capacity && last != L'\n' && (last = __stream_get_wide(stream)) != WEOF) {
        line[length++] = (wchar_t)last;
    }
    bool has_failed = capacity < 1 || (last == WEOF && (length == 0 || !feof_unlocked(stream)));
    stream_unlock(stream);
    if (has_failed) {
        return NULL;
    }
    line[length] = L'\0';
    return line;
}

int fputws(const wchar_t *restrict text, FILE *restrict stream)
{
    stream_lock(stream);
    while (*text != L'\0' && __stream_put_wide(*text, stream) != WEOF) {
        text++;
    }
    stream_unlock(stream);
    return *text == L'\0' ? 1 : EOF;
}

wint_t getwchar(void)
{
    return fgetwc(stdin);
}

wint_t putwchar(wchar_t character)
{
    return fputwc(character, stdout);
}

/* The locks are recursive, so the unlocked forms may as well take them. */
#define SAME_AS(function) __attribute__((alias(#function)))

wint_t getwc(FILE *) SAME_AS(fgetwc);
wint_t putwc(wchar_t, FILE *) SAME_AS(fputwc);
wint_t fgetwc_unlocked(FILE *) SAME_AS(fgetwc);
wint_t fputwc_unlocked(wchar_t, FILE *) SAME_AS(fputwc);
wint_t getwc_unlocked(FILE *) SAME_AS(fgetwc);
wint_t putwc_unlocked(wchar_t, FILE *) SAME_AS(fputwc);
wint_t getwchar_unlocked(void) SAME_AS(getwchar);
wint_t putwchar_unlocked(wchar_t) SAME_AS(putwchar);
wchar_t *fgetws_unlocked(wchar_t *restrict, int, FILE *restrict) SAME_AS(fgetws);
int fputws_unlocked(const wchar_t *restrict, FILE *restrict) SAME_AS(fputws);
