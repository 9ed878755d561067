/*
 * The memory and string routines, at every length and alignment. Each argument lies against an
 * inaccessible page, so a routine that strays past either end faults on any CPU.
 */
#include "test/check.h"

#include <strings.h>
#include <sys/mman.h>
#include <wchar.h>

#define PAGE    4096L
#define LONGEST 200 /* past several of memcpy's blocks */
#define SHIFTS  9

/* A page between two that can't be touched. */
static char *fenced_page(void)
{
    char *pages = mmap(NULL, 3 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(pages != MAP_FAILED);
    CHECK_EQUAL(mprotect(pages + PAGE, PAGE, PROT_READ | PROT_WRITE), 0);
    return pages + PAGE;
}

static char pattern(long index)
{
    return (char)(index % 251 + 1);
}

static void fill(char *bytes, long size)
{
    for (long index = 0; index < size; index++) {
        bytes[index] = pattern(index);
    }
}

static void check_move(char *window, long to, long from, long size)
{
    fill(window, 2 * LONGEST);
    CHECK(memmove(window + to, window + from, size) == window + to);
    for (long index = 0; index < 2 * LONGEST; index++) {
        bool is_inside = index >= to && index < to + size;
        CHECK_EQUAL(window[index], pattern(is_inside ? index - to + from : index));
    }
}

TEST(memmove_copies_overlapping_ranges_in_both_directions)
{
    static const long distances[] = {0, 1, 3, 7, 8, 9, 16, 63, 64, 65, LONGEST};
    char *page = fenced_page();
    for (long size = 0; size <= LONGEST; size++) {
        for (size_t index = 0; index < sizeof distances / sizeof *distances; index++) {
            check_move(page, 0, distances[index], size);
            check_move(page, distances[index], 0, size);
        }
    }
}

static void check_blocks(char *to, char *from, long size)
{
    fill(from, size);
    CHECK(memset(to, 0, size) == to);
    CHECK(memchr(from, 0, size) == NULL);
    CHECK(memrchr(from, 0, size) == NULL);
    for (long index = 0; index < size; index++) {
        CHECK_EQUAL(to[index], 0);
    }
    CHECK(memcpy(to, from, size) == to);
    for (long index = 0; index < size; index++) {
        CHECK_EQUAL(to[index], pattern(index));
    }
    CHECK_EQUAL(memcmp(to, from, size), 0);
    CHECK(memmove(to, from, size) == to);
}

TEST(block_routines_stay_inside_their_arguments)
{
    char *first = fenced_page();
    char *second = fenced_page();
    for (long size = 0; size <= LONGEST; size++) {
        for (long shift = 0; shift < SHIFTS; shift++) {
            check_blocks(first + shift, second + PAGE - size, size);
            check_blocks(first + PAGE - size, second + shift, size);
        }
    }
}

TEST(memcmp_orders_by_the_first_unsigned_byte_that_differs)
{
    enum {
        SIZE = 27
    };
    for (int place = 0; place < SIZE - 1; place++) {
        unsigned char low[SIZE] = {0};
        unsigned char high[SIZE] = {0};
        high[place] = 0x80;
        low[place + 1] = 0xff;
        CHECK(memcmp(low, high, SIZE) < 0);
        CHECK(memcmp(high, low, SIZE) > 0);
        CHECK_EQUAL(memcmp(high, low, place), 0);
    }
    CHECK(strcmp("\x80", "a") > 0);
}

static void check_searches(const char *text, size_t length)
{
    CHECK_EQUAL(strlen(text), length);
    CHECK_EQUAL(strnlen(text, PAGE), length);
    CHECK(memchr(text, 0, PAGE) == text + length);
    CHECK(strchr(text, 'b') == NULL);
    CHECK(strrchr(text, 'b') == NULL);
    CHECK(strchrnul(text, 'b') == text + length);
    CHECK(strstr(text, "aab") == NULL);
    CHECK(strcasestr(text, "aab") == NULL);
    CHECK(memmem(text, length + 1, "aab", 3) == NULL);
    CHECK(strpbrk(text, "bc") == NULL);
    CHECK_EQUAL(strspn(text, "a"), length);
    CHECK_EQUAL(strcspn(text, "bc"), length);
}

static void check_copies(char *copy, const char *text, size_t length)
{
    CHECK(stpcpy(copy, text) == copy + length);
    CHECK(strncpy(copy, text, length + 1) == copy);
    CHECK_EQUAL(strlcpy(copy, text, length + 1), length);
    CHECK_EQUAL(snprintf(copy, length + 1, "%s", text), length);
    copy[0] = '\0';
    CHECK(strncat(copy, text, PAGE) == copy);
    CHECK_EQUAL(strcmp(copy, text), 0);
    CHECK_EQUAL(strncmp(copy, text, PAGE), 0);
    CHECK_EQUAL(strcasecmp(copy, text), 0);
}

TEST(string_routines_stop_at_the_terminator)
{
    char *first_end = fenced_page() + PAGE;
    char *second_end = fenced_page() + PAGE;
    for (size_t length = 0; length <= LONGEST; length++) {
        char *text = first_end - length - 1;
        memset(text, 'a', length);
        check_searches(text, length);
        check_copies(second_end - length - 1, text, length);
    }
}

TEST(every_byte_is_one_wide_character)
{
    wchar_t wide[8];
    char narrow[8];
    CHECK_EQUAL(mbstowcs(NULL, "caf\351", 0), 4);
    CHECK_EQUAL(mbstowcs(wide, "caf\351", 8), 4);
    CHECK_EQUAL(wcstombs(narrow, wide, sizeof narrow), 4);
    CHECK_STRING(narrow, "caf\351");
    CHECK_EQUAL(swprintf(wide, 8, L"%s%d", "n", 42), 3);
    CHECK_EQUAL(snprintf(narrow, sizeof narrow, "%ls", wide), 3);
    CHECK_STRING(narrow, "n42");
}
