/*
 * iconv: musl's converters, and the suffixes of POSIX.1-2024. With a suffix, each character goes
 * through a wchar_t, so that the one that the target lacks is known, and can be replaced or left
 * out.
 */
#include <errno.h>
#include <iconv.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define FAILED       ((size_t)-1)
#define NO_CONVERTER ((iconv_t) - 1)
#define NAME_SIZE    64

__typeof(iconv_open) __convert_open;
__typeof(iconv) __convert;
__typeof(iconv_close) __convert_close;

struct conversion {
    iconv_t first;
    iconv_t second;              /* from wchar_t; only with a suffix */
    size_t skipped_when_invalid; /* bytes of input; zero to fail */
    bool replaces_what_is_lacking;
};

static const char *without_suffix(const char *name, char copy[NAME_SIZE])
{
    strlcpy(copy, name, NAME_SIZE);
    copy[strcspn(copy, "/")] = '\0';
    return copy;
}

/* How many bytes an encoding spends on a letter. Those that can only be read spend one. */
static size_t unit_of(const char *encoding)
{
    iconv_t encoder = __convert_open(encoding, "ASCII");
    if (encoder == NO_CONVERTER) {
        return 1;
    }
    char unit[sizeof(wchar_t)];
    char *end = unit;
    __convert(encoder, &(char *){"a"}, &(size_t){1}, &end, &(size_t){sizeof unit});
    __convert_close(encoder);
    return MAX((size_t)(end - unit), 1);
}

int iconv_close(iconv_t descriptor)
{
    struct conversion *conversion = descriptor;
    if (descriptor == NO_CONVERTER) {
        errno = EBADF;
        return -1;
    }
    if (conversion->first != NO_CONVERTER) {
        __convert_close(conversion->first);
    }
    if (conversion->second != NO_CONVERTER) {
        __convert_close(conversion->second);
    }
    free(conversion);
    return 0;
}

iconv_t iconv_open(const char *to, const char *from)
{
    struct conversion *conversion = malloc(sizeof *conversion);
    if (conversion == NULL) {
        return NO_CONVERTER;
    }
    bool ignores = strcasestr(to, "//IGNORE") != NULL;
    bool discards = ignores || strcasestr(to, "//NON_IDENTICAL_DISCARD") != NULL;
    bool replaces = strcasestr(to, "//TRANSLIT") != NULL;
    bool has_suffix = discards || replaces;
    char names[2][NAME_SIZE];
    to = without_suffix(to, names[0]);
    from = without_suffix(from, names[1]);
    *conversion = (struct conversion){
        .first = __convert_open(has_suffix ? "WCHAR_T" : to, from),
        .second = has_suffix ? __convert_open(to, "WCHAR_T") : NO_CONVERTER,
        .skipped_when_invalid = ignores ? unit_of(from) : 0,
        .replaces_what_is_lacking = replaces,
    };
    if (conversion->first == NO_CONVERTER || (has_suffix && conversion->second == NO_CONVERTER)) {
        iconv_close(conversion);
        return NO_CONVERTER;
    }
    return conversion;
}

static bool encode(const struct conversion *conversion, wchar_t character, char **out, size_t *room)
{
    char *in = (char *)&character;
    return __convert(conversion->second, &in, &(size_t){sizeof character}, out, room) != FAILED;
}

/*
 * Converts one character, or takes in one shift of state. Returns whether it had to be changed, or
 * FAILED. The decoder gets no byte more than it needs, so that its state can't run ahead.
 */
static size_t convert_one(const struct conversion *conversion, char **in, size_t left, char **out,
                          size_t *room)
{
    /* Two, since one character of Big5-HKSCS may stand for a pair. */
    wchar_t decoded[2];
    char *end = (char *)decoded;
    for (size_t size = 1; __convert(conversion->first, in, &(size_t){size}, &end,
                                    &(size_t){sizeof decoded}) == FAILED;
         size++) {
        if (errno == EILSEQ && conversion->skipped_when_invalid != 0) {
            *in += MIN(conversion->skipped_when_invalid, left);
            return 1;
        }
        if (errno != EINVAL || size == left) {
            return FAILED;
        }
    }
    size_t changed = 0;
    for (const wchar_t *next = decoded; next < (wchar_t *)end; next++) {
        if (!encode(conversion, *next, out, room)) {
            if (errno != EILSEQ ||
                (conversion->replaces_what_is_lacking && !encode(conversion, L'?', out, room))) {
                return FAILED;
            }
            changed = 1;
        }
    }
    return changed;
}

size_t iconv(iconv_t descriptor, char **restrict in, size_t *restrict left, char **restrict out,
             size_t *restrict room)
{
    const struct conversion *conversion = descriptor;
    if (conversion->second == NO_CONVERTER || in == NULL || *in == NULL) {
        return __convert(conversion->first, in, left, out, room);
    }
    size_t changes = 0;
    while (*left > 0) {
        char *rest = *in;
        char *end = *out;
        size_t changed = convert_one(conversion, &rest, *left, &end, &(size_t){*room});
        if (changed == FAILED) {
            return FAILED;
        }
        *left -= (size_t)(rest - *in);
        *room -= (size_t)(end - *out);
        *in = rest;
        *out = end;
        changes += changed;
    }
    return changes;
}
