/* How a benchmark checks its own work, and reads the clock. A wrong result must give no figure. */
#ifndef BENCH_REQUIRE_H
#define BENCH_REQUIRE_H

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define REQUIRE(condition) require((condition), #condition, __FILE__, __LINE__)

#define STATUS_USAGE  2
#define NS_PER_SECOND 1000000000U
#define DECIMAL       10

static inline void require(bool holds, const char *condition, const char *file, int line)
{
    if (!holds) {
        (void)fprintf(stderr, "%s:%d: %s does not hold; errno is \"%s\"\n", file, line, condition,
                      strerror(errno));
        _exit(EXIT_FAILURE);
    }
}

static inline void require_exit(pid_t child, int expected)
{
    int status = 0;
    REQUIRE(waitpid(child, &status, 0) == child);
    REQUIRE(WIFEXITED(status) && WEXITSTATUS(status) == expected);
}

static inline uint64_t now_ns(void)
{
    struct timespec time;
    REQUIRE(clock_gettime(CLOCK_MONOTONIC, &time) == 0);
    return ((uint64_t)time.tv_sec * NS_PER_SECOND) + (uint64_t)time.tv_nsec;
}

/* Returns -1 for anything but a whole number. */
static inline long whole_number(const char *text)
{
    char *end = NULL;
    errno = 0;
    long number = strtol(text, &end, DECIMAL);
    return end == text || *end != '\0' || errno != 0 || number < 0 ? -1 : number;
}

#endif
