/* What a program's start-up code and its calls to pm have in common. */
#ifndef POSIX_PROGRAM_H
#define POSIX_PROGRAM_H

#include "interfaces/protocols/pm.h"

#include <errno.h>
#include <riffle/ipc.h>
#include <stdbool.h>
#include <sys/time.h>

#define SECOND_NS      1000000000L
#define MICROSECOND_NS 1000L
#define TICK_NS        (SECOND_NS / 100) /* of times(), and how often the kernel samples CPU time */

extern struct pm_startup *__startup;
extern bool __has_forked; /* or is a child: another process may have its layout */

/* _start calls these two. */
void __relocate(const struct pm_startup *startup);
_Noreturn void __run_program(struct pm_startup *startup, uint64_t *stack);

/* Turns a negated error into -1 and errno. */
static inline int __pm_result(int64_t result)
{
    if (result < 0) {
        errno = (int)-result;
        return -1;
    }
    return (int)result;
}

static inline bool __timespec_is_valid(const struct timespec *time)
{
    return time->tv_sec >= 0 && time->tv_nsec >= 0 && time->tv_nsec < SECOND_NS;
}

/* For a valid time. What does not fit is for ever. */
static inline uint64_t __timespec_to_ns(const struct timespec *time)
{
    if (time->tv_sec >= INT64_MAX / SECOND_NS) {
        return PM_FOREVER;
    }
    return (uint64_t)(time->tv_sec * SECOND_NS + time->tv_nsec);
}

static inline uint64_t __deadline_after(const struct timespec *duration)
{
    uint64_t duration_ns = __timespec_to_ns(duration);
    return duration_ns == PM_FOREVER ? PM_FOREVER : kernel_clock() + duration_ns;
}

static inline struct timeval __timeval_from_ns(uint64_t time_ns)
{
    return (struct timeval){
        .tv_sec = (time_t)(time_ns / SECOND_NS),
        .tv_usec = (suseconds_t)(time_ns % SECOND_NS / MICROSECOND_NS),
    };
}

struct rusage;
void __rusage_from(const struct process_usage *usage, struct rusage *rusage);

#endif
