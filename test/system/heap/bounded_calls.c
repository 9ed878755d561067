/* System calls and the C library's routines, on buffers whose bounds are exact. */
#include "probe.h"
#include "test/check.h"

#include <fcntl.h>
#include <strings.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>
#include <wchar.h>

#define FILE_SIZE  200000
#define CROWD      256
#define LONGEST    70
#define ALIGNMENTS 16

static int full_file(void)
{
    static char contents[FILE_SIZE];
    memset(contents, 'x', sizeof contents);
    int file = open("file", O_RDWR | O_CREAT | O_TRUNC, 0600);
    CHECK_EQUAL(write(file, contents, sizeof contents), sizeof contents);
    CHECK_EQUAL(lseek(file, 0, SEEK_SET), 0);
    return file;
}

TEST(a_read_past_the_end_fails_and_spares_the_neighbours)
{
    static const size_t sizes[] = {16, 13, 4096, 5000, 100001};
    int file = full_file();
    for (size_t index = 0; index < sizeof sizes / sizeof *sizes; index++) {
        size_t size = sizes[index];
        char *crowd[CROWD];
        size_t count = size < PAGE_BYTES ? CROWD : 3;
        for (size_t member = 0; member < count; member++) {
            crowd[member] = calloc(1, size);
        }
        CHECK_FAILS(pread(file, crowd[1], size + 1, 0), EFAULT);
        CHECK_FAILS(pread(file, crowd[1], FILE_SIZE, 0), EFAULT);
        CHECK_FAILS(pread(file, crowd[1] - 1, 2, 0), EFAULT);
        CHECK_EQUAL(pread(file, crowd[1], size, 0), size);
        for (size_t member = 0; member < count; member++) {
            CHECK_EQUAL(memchr(crowd[member], 'x', size) != NULL, member == 1);
            free(crowd[member]);
        }
    }
}

TEST(a_long_write_past_the_end_fails_rather_than_falls_short)
{
    char *bytes = calloc(1, FILE_SIZE);
    int ends[2];
    CHECK_FAILS(write(full_file(), bytes, FILE_SIZE + 1), EFAULT);
    CHECK_EQUAL(pipe(ends), 0);
    if (fork() == 0) {
        close(ends[1]);
        while (read(ends[0], bytes, FILE_SIZE) > 0) {
        }
        _exit(0);
    }
    CHECK_FAILS(write(ends[1], bytes, FILE_SIZE + 1), EFAULT);
    free(bytes);
}

TEST(other_calls_obey_the_bounds)
{
    int file = full_file();
    int ends[2];
    CHECK_EQUAL(pipe(ends), 0);
    char *text = strdup("abc");
    CHECK_FAILS(write(file, text, 5), EFAULT);
    CHECK_FAILS(write(ends[1], text, 5), EFAULT);
    CHECK_EQUAL(write(ends[1], "12345", 5), 5);
    CHECK_FAILS(read(ends[0], text, 5), EFAULT);
    CHECK_EQUAL(read(ends[0], text, 4), 4);
    CHECK(memcmp(text, "1234", 4) == 0);
    CHECK_EQUAL(kernel_random(text, 5), -EFAULT);
    CHECK_EQUAL(kernel_random(text, 4), 0);
    free(text);
    /* NOLINTBEGIN(clang-analyzer-unix.Malloc) */
    CHECK_FAILS(write(file, text, 1), EFAULT);
    CHECK_FAILS(pread(file, text, 1, 0), EFAULT);
    /* NOLINTEND(clang-analyzer-unix.Malloc) */
}

/* `size` bytes that end where their object does, and begin `skew` bytes into it. */
static char *at_the_end(size_t size, size_t skew)
{
    return (char *)memset(malloc(skew + size), 'a', skew + size) + skew;
}

static void try_searches(const char *text, const char *same, size_t length)
{
    const char *end = text + length;
    CHECK_EQUAL(strlen(text), length);
    CHECK_EQUAL(strnlen(text, length + 99), length);
    CHECK(!strchr(text, 'z') && !strrchr(text, 'z') && !index(text, 'z') && !rindex(text, 'z'));
    CHECK(strchr(text, '\0') == end && strchrnul(text, 'z') == end);
    CHECK(memchr(text, '\0', SIZE_MAX / 2) == end && rawmemchr(text, '\0') == end);
    CHECK(!strpbrk(text, "yz") && strspn(text, "ab") == length && strcspn(text, "z") == length);
    CHECK(strstr(text, same) == text && strcasestr(text, same) == text);
    CHECK(!strstr(text, "az") && !strstr(text, "aaaaaaaaz") && !strcasestr(text, "aaz"));
    CHECK(!strcmp(text, same) && !strncmp(text, same, length + 99) && !strcoll(text, same));
    CHECK(!strcasecmp(text, same) && !strncasecmp(text, same, length + 99));
    CHECK(!strverscmp(text, same));
}

static void try_copies(char *to, const char *text, size_t length)
{
    /* NOLINTBEGIN(clang-analyzer-security.insecureAPI.*) */
    CHECK(strcpy(to, text) == to && stpcpy(to, text) == to + length);
    CHECK(strncpy(to, text, length + 1) == to && stpncpy(to, text, length + 1) == to + length);
    CHECK_EQUAL(strlcpy(to, text, length + 1), length);
    CHECK(memccpy(to, text, '\0', length + 99) == to + length + 1);
    CHECK_EQUAL(snprintf(to, length + 1, "%s", text), length);
    CHECK_EQUAL(strxfrm(to, text, length + 1), length);
    to[length / 2] = '\0';
    CHECK_STRING(strcat(to, text + (length / 2)), text);
    to[length / 2] = '\0';
    CHECK_STRING(strncat(to, text + (length / 2), length + 99), text);
    to[0] = '\0';
    CHECK_EQUAL(strlcat(to, text, length + 1), length);
    /* NOLINTEND(clang-analyzer-security.insecureAPI.*) */
    char *rest = to;
    CHECK((length == 0 || strsep(&rest, " ") == to) && strtok(to, " ") == (length > 0 ? to : NULL));
    CHECK(strtol(text, &rest, 16) >= 0 && rest == text + length);
    CHECK_EQUAL(sscanf(text, "%s", to), length > 0 ? 1 : EOF);
    free(strdup(text));
    free(strndup(text, length + 99));
}

/* None of these bytes is a NUL, so only the length stops a routine. */
static void try_blocks(char *to, const char *from, size_t size)
{
    CHECK(memcpy(to, from, size) == to && mempcpy(to, from, size) == to + size);
    CHECK(memmove(to, from, size) == to && memcmp(to, from, size) == 0);
    CHECK(strncmp(to, from, size) == 0 && strncasecmp(to, from, size) == 0);
    CHECK(!memchr(from, 'z', size) && !memrchr(from, 'z', size) && !memccpy(to, from, 'z', size));
    CHECK(!memmem(from, size, "az", 2) && !memmem(from, size, "aaaaz", 5));
    CHECK(strnlen(from, size) == size && strncpy(to, from, size) == to);
    CHECK_EQUAL(snprintf(NULL, 0, "%.*s", (int)size, from), size);
    free(strndup(from, size));
    if (size > 0) {
        memmove(to + 1, to, size - 1);
        memmove(to, to + 1, size - 1);
    }
    explicit_bzero(memset(to, 0, size), size);
}

TEST(string_routines_raise_no_false_alarm)
{
    for (size_t length = 0; length <= 2 * PAGE_BYTES; length += length < LONGEST ? 1 : 1013) {
        for (size_t skew = 0; skew < ALIGNMENTS; skew++) {
            for (size_t other_skew = 0; other_skew < ALIGNMENTS; other_skew++) {
                char *text = at_the_end(length + 1, skew);
                char *other = at_the_end(length + 1, other_skew);
                try_blocks(other + 1, text + 1, length);
                text[length] = '\0';
                try_copies(other, text, length);
                try_searches(text, other, length);
                free(text - skew);
                free(other - other_skew);
                other_skew += length > LONGEST ? 6 : 0;
            }
        }
    }
}

TEST(wide_routines_raise_no_false_alarm)
{
    for (size_t length = 0; length <= LONGEST; length++) {
        wchar_t *text = wmemset(calloc(length + 1, sizeof *text), L'a', length);
        wchar_t *copy = wcsdup(text);
        char *narrow = malloc(length + 1);
        CHECK(wcslen(text) == length && !wcscmp(text, copy) && !wmemcmp(text, copy, length + 1));
        CHECK(!wcschr(text, L'z') && !wcsrchr(text, L'z') && wcsstr(text, copy) == text);
        CHECK_EQUAL(wcstombs(narrow, text, length + 1), length);
        CHECK_EQUAL(mbstowcs(copy, narrow, length + 1), length);
        free(text);
        free(copy);
        free(narrow);
    }
}
