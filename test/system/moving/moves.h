/* How a test program has itself moved, and sees that it was. It serves C and C++. */
#ifndef TEST_MOVES_H
#define TEST_MOVES_H

#include "test/check.h"

#include <stdint.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define MOVES 12 /* of a program that is kept busy */

#define NOINLINE __attribute__((noinline))

/* An address in the body of whatever calls it. */
static NOINLINE uintptr_t here(void)
{
    uintptr_t address = (uintptr_t)__builtin_return_address(0);
    __asm__ volatile("" : "+r"(address) : : "memory");
    return address;
}

/* Starts `rerand`, to move the caller so many times. */
static inline pid_t start_rerand(const char *option, int count)
{
    char pid[sizeof "2147483647"];
    const char *words[MOVES + 5] = {"rerand", "--pid"};
    int used = 2;

    snprintf(pid, sizeof pid, "%d", getpid());
    if (option != NULL) {
        words[used++] = option;
        words[used++] = "crash";
    }
    while (count-- > 0) {
        words[used++] = pid;
    }
    pid_t child = fork();
    if (child == 0) {
        execv("/bin/rerand", (char *const *)words);
        _exit(127);
    }
    return child;
}

static inline int status_of(pid_t child)
{
    int status;

    while (waitpid(child, &status, 0) != child) {
        CHECK_EQUAL(errno, EINTR);
    }
    CHECK(WIFEXITED(status));
    return WEXITSTATUS(status);
}

static NOINLINE uintptr_t landmark(void)
{
    return here() + 1;
}

/* The move finds the caller waiting in a call. */
static inline void move_now(void)
{
    uintptr_t before = landmark();

    CHECK_EQUAL(status_of(start_rerand(NULL, 1)), 0);
    CHECK(landmark() != before);
}

/* Has the caller moved MOVES times. The flag is set after the last, so no call need ask for it. */
static inline volatile int *start_moves(void)
{
    volatile int *is_over = (volatile int *)mmap(NULL, sizeof(int), PROT_READ | PROT_WRITE,
                                                 MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    char command[256];
    int length = snprintf(command, sizeof command, "exec rerand --pid");

    for (int count = 0; count < MOVES; count++) {
        length += snprintf(command + length, sizeof command - (size_t)length, " %d", getpid());
    }
    if (fork() == 0) {
        *is_over = system(command) == 0 ? 1 : -1;
        _exit(0);
    }
    return is_over;
}

static inline void end_moves(const volatile int *is_over)
{
    CHECK_EQUAL(*is_over, 1);
    while (wait(NULL) < 0) {
        CHECK_EQUAL(errno, EINTR);
    }
}

#endif
