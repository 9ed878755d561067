/* Catching a server in the middle of another process's long call. */
#ifndef TEST_SYSTEM_FILES_MIDWAY_H
#define TEST_SYSTEM_FILES_MIDWAY_H

#include "files.h"

#include <riffle/kernel.h>

#define MEBIBYTE (1L << 20)

/* The host may keep the observer from running at the right moment, but not every time. */
#define ATTEMPTS 5

static inline bool has_ended(pid_t child)
{
    siginfo_t ended = {.si_pid = 0};
    CHECK_EQUAL(waitid(P_PID, (id_t)child, &ended, WEXITED | WNOHANG | WNOWAIT), 0);
    return ended.si_pid == child;
}

/* Asks until `measure` lies in the middle half between two values. False if the child ends first.
 */
static inline bool catch_midway(pid_t child, long (*measure)(void), long from, long to)
{
    while (!has_ended(child)) {
        long quarters = 4 * (measure() - from) / (to - from);
        if (quarters == 1 || quarters == 2) {
            return true;
        }
    }
    return false;
}

static inline long free_bytes(void)
{
    struct system_info system;
    CHECK_EQUAL(kernel_system_info(&system), 0);
    return (long)(system.free_frames * PAGE_BYTES);
}

#endif
