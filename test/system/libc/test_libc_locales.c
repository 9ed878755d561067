/* The locales, and conversions between encodings. */
#include "test/check.h"

#include <iconv.h>
#include <langinfo.h>
#include <locale.h>
#include <wchar.h>
#include <wctype.h>

#define EURO      "\xe2\x82\xac"
#define E_ACUTE   "\xc3\xa9"
#define TEXT_SIZE 16

TEST(a_program_starts_in_c_and_takes_utf8_from_the_environment)
{
    CHECK_STRING(setlocale(LC_ALL, NULL), "C");
    CHECK_EQUAL(MB_CUR_MAX, 1);
    CHECK(unsetenv("LC_ALL") == 0 && setenv("LANG", "C.UTF-8", 1) == 0);
    CHECK_STRING(setlocale(LC_ALL, ""), "C.UTF-8");
    CHECK_STRING(nl_langinfo(CODESET), "UTF-8");
    wchar_t wide[3];
    CHECK_EQUAL(mbstowcs(wide, E_ACUTE "\xe6\xb0\xb4", 3), 2);
    CHECK_EQUAL(towupper(wide[0]), 0xc9);
    CHECK_EQUAL(wcswidth(wide, 2), 3);
    CHECK_FAILS(mbstowcs(wide, "\xc0\x80", 3), EILSEQ);
}

TEST(an_unknown_locale_changes_nothing_and_a_mixed_one_can_be_restored)
{
    CHECK(setlocale(LC_CTYPE, "C.UTF-8") != NULL);
    CHECK(setlocale(LC_ALL, "tlh_QO.UTF-8") == NULL);
    char *mixed = strdup(setlocale(LC_ALL, NULL));
    CHECK_STRING(setlocale(LC_ALL, "POSIX"), "C");
    CHECK(setlocale(LC_ALL, mixed) != NULL);
    CHECK_STRING(setlocale(LC_CTYPE, NULL), "C.UTF-8");
    CHECK_STRING(setlocale(LC_TIME, NULL), "C");
    free(mixed);
}

TEST(uselocale_overrides_the_global_locale)
{
    CHECK(setlocale(LC_ALL, "C") != NULL);
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    CHECK(uselocale(utf8) == LC_GLOBAL_LOCALE);
    CHECK_EQUAL(mbstowcs(NULL, EURO, 0), 1);
    CHECK(uselocale(LC_GLOBAL_LOCALE) == utf8);
    CHECK_EQUAL(MB_CUR_MAX, 1);
    freelocale(utf8);
}

/* Returns the text as far as it was converted, which leaves `error`. */
static const char *converted(const char *to, const char *from, const char *text, int error)
{
    static char result[TEXT_SIZE];
    iconv_t conversion = iconv_open(to, from);
    CHECK((long)conversion != -1);
    char *end = result;
    size_t count =
        iconv(conversion, (char **)&text, &(size_t){strlen(text)}, &end, &(size_t){TEXT_SIZE - 1});
    CHECK_EQUAL(count == (size_t)-1 ? errno : 0, error);
    CHECK_EQUAL(iconv_close(conversion), 0);
    *end = '\0';
    return result;
}

TEST(iconv_converts_between_encodings)
{
    CHECK_STRING(converted("ISO-8859-15", "UTF-8", EURO E_ACUTE, 0), "\xa4\xe9");
    CHECK_STRING(converted("utf8", "CP1252", "\x80", 0), EURO);
    CHECK_STRING(converted("UTF-16BE", "UTF-8", "\xf0\x9f\x98\x81", 0), "\xd8\x3d\xde\x01");
    CHECK_STRING(converted("UTF-8", "SHIFT_JIS", "\x90\x85", 0), "\xe6\xb0\xb4");
    CHECK_FAILS(iconv_open("UTF-8", "no such thing"), EINVAL);
}

TEST(iconv_stops_at_what_it_cannot_convert)
{
    CHECK_STRING(converted("LATIN1", "UTF-8", "a" EURO "b", EILSEQ), "a");
    CHECK_STRING(converted("LATIN1", "UTF-8", "a\xff", EILSEQ), "a");
    CHECK_STRING(converted("LATIN1", "UTF-8", "a\xe2\x82", EINVAL), "a");
    CHECK_EQUAL(strlen(converted("UTF-8", "CP1252", "\x80\x80\x80\x80\x80\x80", E2BIG)), 15);
}

/* Into UTF-8, through a buffer that takes one character at most. */
static const char *converted_in_pieces(const char *from, const char *text, size_t left)
{
    static char result[TEXT_SIZE];
    iconv_t conversion = iconv_open("UTF-8//IGNORE", from);
    char *end = result;
    for (int piece = 0; left > 0; piece++) {
        CHECK(piece < 4);
        iconv(conversion, (char **)&text, &left, &end, &(size_t){4});
    }
    CHECK_EQUAL(iconv_close(conversion), 0);
    *end = '\0';
    return result;
}

TEST(ignoring_keeps_the_state_and_the_units_of_the_input)
{
    static const char shifts[] = "\x1b$B0!0!\x1b(Bxy";
    CHECK_STRING(converted_in_pieces("ISO-2022-JP", shifts, strlen(shifts)),
                 "\xe4\xba\x9c\xe4\xba\x9cxy");
    CHECK_STRING(converted_in_pieces("UTF-16LE", "x\0\0\xdcy\0z", 8), "xyz");
    CHECK_STRING(converted_in_pieces("UTF-32LE", "x\0\0\0\0\0\0\x7fy\0\0", 12), "xy");
}

#ifdef __riffle__
TEST(a_suffix_makes_iconv_go_on)
{
    CHECK_STRING(converted("ASCII//TRANSLIT", "UTF-8", "a" EURO "b", 0), "a?b");
    CHECK_STRING(converted("ASCII//IGNORE", "UTF-8", "a" EURO "\xff.", 0), "a.");
    CHECK_STRING(converted("ASCII//NON_IDENTICAL_DISCARD", "UTF-8", EURO ".\xff", EILSEQ), ".");
}
#endif
