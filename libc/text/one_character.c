/* mbtowc. The matchers of patterns call it for each byte, so ASCII costs no saved register. */
#include <errno.h>
#include <stdlib.h>
#include <wchar.h>

#define INCOMPLETE ((size_t)-2)

__attribute__((noinline)) static int decode(wchar_t *character, const char *bytes, size_t size)
{
    size_t length = mbrtowc(character, bytes, size, &(mbstate_t){0});
    if (length == INCOMPLETE) {
        errno = EILSEQ;
        return -1;
    }
    return (int)length;
}

int mbtowc(wchar_t *restrict character, const char *restrict bytes, size_t size)
{
    if (bytes == NULL) {
        return 0;
    }
    if (size == 0 || *bytes < 0) {
        return decode(character, bytes, size);
    }
    if (character != NULL) {
        *character = (unsigned char)*bytes;
    }
    return *bytes != 0;
}
