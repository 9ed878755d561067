/* What timers need to know about clocks. */
#ifndef POSIX_CLOCKS_H
#define POSIX_CLOCKS_H

#include "libc/posix/program.h"

#include <time.h>

enum clock_kind {
    KIND_UNKNOWN,
    KIND_TIME_OF_DAY,
    KIND_SINCE_BOOT,
    KIND_CPU, /* from here on, they count CPU time */
    KIND_THREAD_CPU,
};

/* The CPU clock of a process or a thread is one of these plus its ID, which is smaller. */
#define PROCESS_CLOCKS (1 << 24)
#define THREAD_CLOCKS  (2 * PROCESS_CLOCKS)

enum clock_kind __clock_kind(clockid_t clock);

/* The process or thread whose CPU time it counts, or zero if that is whoever reads it. */
pid_t __clock_owner(clockid_t clock);

static inline struct timespec __timespec_from_ns(uint64_t time_ns)
{
    return (struct timespec){.tv_sec = (time_t)(time_ns / SECOND_NS),
                             .tv_nsec = (long)(time_ns % SECOND_NS)};
}

#endif
