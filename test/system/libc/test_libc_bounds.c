/*
 * No routine reads past its arguments. Each argument is a heap object of just its size, so where
 * the heap has exact bounds, one byte too many ends the program. test_libc_strings.c has the rest.
 */
#include "test/check.h"

#include <fnmatch.h>
#include <iconv.h>
#include <libgen.h>
#include <locale.h>
#include <regex.h>
#include <strings.h>
#include <time.h>
#include <wchar.h>

#define LONGEST 40
#define ROOM    (2 * LONGEST)

/* `bytes` and `characters` have no terminator. All four hold `length` times the digit 1. */
struct arguments {
    size_t length;
    char *bytes, *text;
    wchar_t *characters, *wide;
};

static void at_each_length(void (*check)(struct arguments))
{
    CHECK(setlocale(LC_ALL, "C.UTF-8") != NULL);
    for (size_t length = 1; length <= LONGEST; length++) {
        struct arguments its = {
            .length = length,
            .bytes = memset(malloc(length), '1', length),
            .text = memset(calloc(length + 1, 1), '1', length),
            .characters = wmemset(calloc(length, sizeof(wchar_t)), '1', length),
            .wide = wmemset(calloc(length + 1, sizeof(wchar_t)), '1', length),
        };
        check(its);
        free(its.bytes);
        free(its.text);
        free(its.characters);
        free(its.wide);
    }
}

static void check_counted(struct arguments its)
{
    size_t length = its.length;
    char copy[ROOM] = "";
    CHECK_EQUAL(strnlen(its.bytes, length), length);
    CHECK_STRING(strncat(copy, its.bytes, length), its.text);
    CHECK(stpncpy(copy, its.bytes, length) == copy + length);
    CHECK(strncpy(copy, its.bytes, length) == copy);
    CHECK(memccpy(copy, its.bytes, '2', length) == NULL);
    CHECK(mempcpy(copy, its.bytes, length) == copy + length);
    CHECK(!memchr(its.bytes, '2', length) && !memrchr(its.bytes, '2', length));
    CHECK(memmem(its.bytes, length, "12", 2) == NULL);
    CHECK(memmem(its.bytes, length, its.text, length) == its.bytes);
    CHECK_EQUAL(memcmp(its.bytes, its.text, length), 0);
    CHECK_EQUAL(strncmp(its.bytes, its.text, length), 0);
    CHECK_EQUAL(strncasecmp(its.bytes, its.text, length), 0);
    CHECK_EQUAL(strlcat(its.bytes, "2", length), length + 1);
    char *duplicate = strndup(its.bytes, length);
    CHECK_STRING(duplicate, its.text);
    free(duplicate);
}

TEST(counted_routines_stop_at_the_count)
{
    at_each_length(check_counted);
}

static void check_counted_wide(struct arguments its)
{
    size_t length = its.length;
    wchar_t copy[ROOM] = L"";
    CHECK_EQUAL(wcsnlen(its.characters, length), length);
    CHECK_EQUAL(wcscmp(wcsncat(copy, its.characters, length), its.wide), 0);
    CHECK(wcpncpy(copy, its.characters, length) == copy + length);
    CHECK(wcsncpy(copy, its.characters, length) == copy);
    CHECK(wmemmove(copy, its.characters, length) == copy);
    CHECK(wmemchr(its.characters, '2', length) == NULL);
    CHECK_EQUAL(wmemcmp(its.characters, its.wide, length), 0);
    CHECK_EQUAL(wcsncmp(its.characters, its.wide, length), 0);
    CHECK_EQUAL(wcsncasecmp(its.characters, its.wide, length), 0);
    CHECK_EQUAL(wcswidth(its.characters, length), length);
    CHECK_EQUAL(wcslcat(its.characters, L"2", length), length + 1);
}

TEST(counted_wide_routines_stop_at_the_count)
{
    at_each_length(check_counted_wide);
}

static void check_terminated(struct arguments its)
{
    char copy[ROOM];
    CHECK_EQUAL(strlen(its.text), its.length);
    CHECK(!strchr(its.text, '2') && !strrchr(its.text, '2') && !strpbrk(its.text, "23"));
    CHECK(!strstr(its.text, "12") && !strstr(its.text, "111112") && !strcasestr(its.text, "12"));
    CHECK(strstr(its.text, its.text) == its.text);
    CHECK(strspn(its.text, "1") == its.length && strcspn(its.text, "2") == its.length);
    CHECK_EQUAL(strxfrm(copy, its.text, sizeof copy), its.length);
    CHECK(strcoll(its.text, copy) == 0 && strverscmp(its.text, copy) == 0);
    CHECK_STRING(basename(its.text), copy);
    CHECK_STRING(strtok(its.text, "2"), copy);
    CHECK_EQUAL(fnmatch("*2", its.text, 0), FNM_NOMATCH);
    regex_t pattern;
    CHECK_EQUAL(regcomp(&pattern, its.text, 0), 0);
    CHECK_EQUAL(regexec(&pattern, its.text, 0, NULL, 0), 0);
    regfree(&pattern);

    wchar_t wide[ROOM];
    CHECK_EQUAL(wcslen(its.wide), its.length);
    CHECK(!wcschr(its.wide, '2') && !wcsrchr(its.wide, '2') && !wcspbrk(its.wide, L"23"));
    CHECK(!wcsstr(its.wide, L"111112") && wcsstr(its.wide, its.wide) == its.wide);
    CHECK(wcsspn(its.wide, L"1") == its.length && wcscspn(its.wide, L"2") == its.length);
    CHECK_EQUAL(wcslcpy(wide, its.wide, ROOM), its.length);
    CHECK(wcscoll(its.wide, wide) == 0 && wcscasecmp(its.wide, wide) == 0);
}

TEST(other_routines_stop_at_the_terminator)
{
    at_each_length(check_terminated);
}

static void check_formats(struct arguments its)
{
    int length = (int)its.length;
    char text[ROOM];
    wchar_t wide[ROOM];
    CHECK_EQUAL(snprintf(text, ROOM, "%.*s", length, its.bytes), length);
    CHECK_EQUAL(snprintf(text, ROOM, "%.*ls", length, its.characters), length);
    CHECK_EQUAL(swprintf(wide, ROOM, L"%.*s", length, its.bytes), length);
    CHECK_EQUAL(swprintf(wide, ROOM, L"%.*ls", length, its.characters), length);
    CHECK_EQUAL(sscanf(its.text, "%79s", text), 1);
    CHECK_EQUAL(swscanf(its.wide, L"%79ls", wide), 1);
    CHECK(strtod(its.text, NULL) == wcstod(its.wide, NULL));
    CHECK_EQUAL(strtol(its.text, NULL, 2), wcstol(its.wide, NULL, 2));
    struct tm date = {0};
    CHECK_EQUAL(strftime(text, ROOM, its.text, &date), length);
    CHECK_EQUAL(wcsftime(wide, ROOM, its.wide, &date), length);
    CHECK(strptime(its.text, "%B", &date) == NULL);
}

TEST(formatting_and_parsing_stop_in_time)
{
    at_each_length(check_formats);
}

static void check_conversions(struct arguments its)
{
    size_t length = its.length;
    char text[ROOM];
    wchar_t wide[ROOM];
    CHECK_EQUAL(mbstowcs(NULL, its.text, 0), length);
    CHECK_EQUAL(mbstowcs(wide, its.text, ROOM), length);
    CHECK_EQUAL(wcstombs(text, its.wide, ROOM), length);
    CHECK_EQUAL(mbsnrtowcs(wide, &(const char *){its.bytes}, length, ROOM, NULL), length);
    CHECK_EQUAL(wcsnrtombs(text, &(const wchar_t *){its.characters}, length, ROOM, NULL), length);
    its.bytes[length - 1] = '\xe2';
    CHECK_EQUAL(mbrlen(&its.bytes[length - 1], 1, &(mbstate_t){0}), -2);
    iconv_t conversion = iconv_open("LATIN1", "UTF-8");
    CHECK_FAILS(iconv(conversion, &its.bytes, &length, &(char *){text}, &(size_t){ROOM}), EINVAL);
    CHECK_EQUAL(iconv_close(conversion), 0);
}

TEST(conversions_stop_in_time)
{
    at_each_length(check_conversions);
}
