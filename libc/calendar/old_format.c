/* asctime, whose result has room only for a year of four digits. */
#include <errno.h>
#include <stddef.h>
#include <time.h>

#define RESULT_SIZE sizeof "Thu Jan  1 00:00:00 1970\n"

char *asctime_r(const struct tm *restrict date, char *restrict text)
{
    if (strftime(text, RESULT_SIZE, "%c\n", date) == 0) {
        errno = EOVERFLOW;
        return NULL;
    }
    return text;
}

char *asctime(const struct tm *date)
{
    static char text[RESULT_SIZE];
    return asctime_r(date, text); /* NOLINT(bugprone-unsafe-functions): ours is bounded */
}
