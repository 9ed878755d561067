/* UTF-8 to and from wide characters, their classes, and wide strings. */
#include "cases.h"

#include <limits.h>
#include <uchar.h>
#include <wctype.h>

#define MOST_CHARACTERS 12

static void make_text(char text[TEXT_SIZE])
{
    for (size_t left = below(MOST_CHARACTERS); left > 0; left--) {
        append(text, "%lc", any_character());
    }
}

/* Of a bad sequence, only that it is refused: one library may see that a byte before the other. */
static void decode(char text[TEXT_SIZE])
{
    size_t length = strlen(text);
    if (length > 0 && one_in(2)) {
        size_t place = below(length);
        /* glibc takes a character beyond U+10FFFF. */
        bool is_in_last_plane = place > 0 && text[place - 1] == '\xf4';
        text[place] = letter_of(is_in_last_plane ? "\x80x" : "\x80\xbf\xc0\xc1\xc2\xe0\xed\xf0x");
    }
    append(text, "....");
    length = strlen(text);
    size_t room = below(MOST_CHARACTERS + 6);
    show_text(text);
    printf(" %zu =>", room);
    wchar_t wide[TEXT_SIZE];
    const char *rest = exact(text);
    errno = 0;
    size_t count = mbsrtowcs(NULL, &rest, 0, &(mbstate_t){0});
    printf(" %zd", count);
    show_error(errno);
    if (count != (size_t)-1) {
        const char *start = rest;
        show_wide(wide, mbsrtowcs(wide, &rest, room, &(mbstate_t){0}));
        printf(" %td", rest != NULL ? rest - start : -1);
    }
    mbstate_t state = {0};
    for (size_t index = 0; index < length;) {
        char16_t unit = 0;
        size_t size = mbrtoc16(&unit, &text[index], 1, &state);
        if (size == (size_t)-1) {
            fputs(" refused", stdout);
            break;
        }
        if (size != (size_t)-2) {
            printf(" %x", unit);
        }
        index += size != (size_t)-3;
    }
}

static void encode(char text[TEXT_SIZE])
{
    const wchar_t *wide = widened(text);
    wchar_t lone = one_in(4) ? (wchar_t)between(0xd7f0, 0xe010) : any_character();
    size_t room = below(40);
    size_t count = below(MOST_CHARACTERS);
    show_text(text);
    printf(" %x %zu %zu =>", lone, room, count);
    char bytes[TEXT_SIZE];
    const wchar_t *rest = wide;
    show_bytes(bytes, wcsnrtombs(bytes, &rest, count, room, &(mbstate_t){0}));
    printf(" %td %zu", rest != NULL ? rest - wide : -1, wcstombs(NULL, wide, 0));
    show_bytes(bytes, wcstombs(bytes, wide, room));
    errno = 0;
    size_t size = wcrtomb(bytes, lone, &(mbstate_t){0});
    show_error(errno);
    show_bytes(bytes, size <= MB_LEN_MAX ? size : 0);
}

/* Only in scripts on which the two libraries' versions of Unicode agree. */
static void classify(__attribute__((unused)) char text[TEXT_SIZE])
{
    static const wchar_t ranges[][2] = {{0, 0x7f},       {0xc0, 0xde},   {0xe0, 0x137},
                                        {0x3b1, 0x3c9},  {0x410, 0x44f}, {0x3041, 0x3096},
                                        {0xac00, 0xd7a3}};
    static const char *const classes[] = {"alnum", "alpha", "blank", "cntrl", "digit", "graph",
                                          "lower", "print", "punct", "space", "upper", "xdigit"};
    const wchar_t *range = ranges[below(COUNT_OF(ranges))];
    wint_t character = (wint_t)between(range[0], range[1]);
    printf("class %x => %x %x %d ", character, towlower(character), towupper(character),
           wcwidth((wchar_t)character));
    for (size_t index = 0; index < COUNT_OF(classes); index++) {
        putchar(iswctype(character, wctype(classes[index])) ? 'y' : 'n');
    }
}

static int sign(int value)
{
    return (value > 0) - (value < 0);
}

static void search(char first[TEXT_SIZE])
{
    char second[TEXT_SIZE] = "";
    first[0] = '\0';
    append_letters(first, "abAB", below(20));
    append_letters(second, "abAB", below(5));
    size_t count = below(8);
    const wchar_t *long_one = widened(first);
    const wchar_t *short_one = widened(second);
    const wchar_t *found[] = {wcsstr(long_one, short_one), wcspbrk(long_one, short_one),
                              wcschr(long_one, short_one[0]), wcsrchr(long_one, short_one[0])};
    printf("search %s %s %zu => %d %d %d %zu %zu %zu", first, second, count,
           sign(wcscmp(long_one, short_one)), sign(wcsncmp(long_one, short_one, count)),
           sign(wcsncasecmp(long_one, short_one, count)), wcsspn(long_one, short_one),
           wcscspn(long_one, short_one), wcsnlen(long_one, count));
    for (size_t index = 0; index < COUNT_OF(found); index++) {
        printf(" %td", found[index] != NULL ? found[index] - long_one : -1);
    }
}

void wide_case(void)
{
    static void (*const kinds[])(char *) = {decode, decode, encode, classify, search};
    char text[TEXT_SIZE] = "";
    make_text(text);
    kinds[below(COUNT_OF(kinds))](text);
}
