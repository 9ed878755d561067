/* What timers need to know about clocks. */
#ifndef POSIX_CLOCKS_H
#define POSIX_CLOCKS_H

#include "libc/posix/program.h"

#include <time.h>

enum clock_kind {
    KIND_UNKNOWN,
    KIND_TIME_OF_DAY,
    KIND_SINCE_BOOT,
    KIND_CPU,
};

enum clock_kind __clock_kind(clockid_t clock);

/* What a clock showed when pm's was zero. */
uint64_t __clock_origin_ns(enum clock_kind kind);

/* The process whose CPU time it counts, or zero if that is whoever reads it. */
pid_t __clock_owner(clockid_t clock);

static inline struct timespec __timespec_from_ns(uint64_t time_ns)
{
    return (struct timespec){.tv_sec = (time_t)(time_ns / SECOND_NS),
                             .tv_nsec = (long)(time_ns % SECOND_NS)};
}

#endif
