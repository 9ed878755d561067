/* A program's stack has unmapped pages beyond both its ends. */
#include "test/check.h"

#include <signal.h>
#include <stdint.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define PAGE_SIZE      4096
#define STACK_ROUNDING 0x200000 /* a large stack starts on a directory entry */

/* Reads a byte of each page from here on, in a child, which must fault before it has read them. */
static void check_walk_faults(intptr_t step, size_t pages)
{
    pid_t child = fork();
    int status;

    if (child == 0) {
        const volatile char *address = __builtin_frame_address(0);
        for (size_t i = 0; i < pages; i++, address += step) {
            (void)*address;
        }
        _exit(EXIT_SUCCESS);
    }
    CHECK_EQUAL(waitpid(child, &status, 0), child);
    CHECK(WIFSIGNALED(status));
    CHECK_EQUAL(WTERMSIG(status), SIGSEGV);
}

TEST(a_guard_lies_above)
{
    check_walk_faults(PAGE_SIZE, 4);
}

TEST(a_guard_lies_below)
{
    struct rlimit limit;

    CHECK_EQUAL(getrlimit(RLIMIT_STACK, &limit), 0);
    check_walk_faults(-PAGE_SIZE, (limit.rlim_cur + STACK_ROUNDING) / PAGE_SIZE + 2);
}
