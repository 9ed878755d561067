/* Draws the calls' arguments. */
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "test/system/files/random_calls/random_calls.h"

uint64_t random_state;

/* Knuth's MMIX generator. */
unsigned below(size_t limit)
{
    random_state = (random_state * 6364136223846793005U) + 1442695040888963407U;
    return (unsigned)((random_state >> 33) % limit);
}

long number(long value)
{
    printf(" %ld", value);
    return value;
}

int choice(const struct constant *constants, size_t count)
{
    const struct constant *chosen = &constants[below(count)];
    printf(" %s", chosen->name);
    return chosen->value;
}

int descriptor(void)
{
    return (int)number(FIRST_DESCRIPTOR + below(DESCRIPTOR_LIMIT - FIRST_DESCRIPTOR + 1));
}

int start(void)
{
    return below(5) == 0 ? descriptor() : AT_FDCWD;
}

const char *path(void)
{
    static char texts[2][PATH_MAX];
    static unsigned turn;
    char *text = texts[turn++ % 2];
    char *end = text;
    for (int left = ONE_OF(int, 1, 1, 1, 1, 1, 2, 2, 2, 3); left > 0; left--) {
        if (below(200) == 0) {
            end += sprintf(end, "%0*d", NAME_MAX, 0);
        } else {
            end = stpcpy(end, below(12) == 0 ? ONE_OF(const char *, ".", "..")
                                             : ONE_OF(const char *, "a", "b", "c", "d"));
        }
        end = stpcpy(end, left > 1 || below(12) == 0 ? "/" : "");
    }
    printf(" '%s'", text);
    return text;
}

/* As on a share, where nothing can be given away or be set-ID. */
static bool has_one_owner(void)
{
    return getenv("ONE_OWNER") != NULL;
}

mode_t mode(void)
{
    mode_t value = ONE_OF(mode_t, 0777, 0777, 0777, 0755, 0666, 0644, 0700, 0570, 0333, 0, 01777,
                          02777, 04755, 06777, 02666);
    value &= has_one_owner() ? ~(mode_t)(S_ISUID | S_ISGID) : ~(mode_t)0;
    printf(" %#o", (unsigned)value);
    return value;
}

int identity(void)
{
    return (int)number(has_one_owner() ? ONE_OF(int, -1, 0) : ONE_OF(int, -1, 0, 0, 1, 2));
}

off_t offset(void)
{
    return number(ONE_OF(off_t, -1, 0, 0, 1, 7, 100, 4095, 4096, 5000, 70000));
}

mode_t type_of(int file)
{
    struct stat status;
    return fstat(file, &status) == 0 ? status.st_mode & S_IFMT : 0;
}
