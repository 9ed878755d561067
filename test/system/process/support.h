/*
 * What the tests of processes share. They build for Linux too, and pass there as root; those under
 * __riffle__ are about what Riffle does differently.
 */
#ifndef TEST_PROCESS_SUPPORT_H
#define TEST_PROCESS_SUPPORT_H

#include "test/check.h"

#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define ALICE   1001
#define BOB     1002
#define TICK_US 2000

static char *self;                  /* this program's path */
static volatile sig_atomic_t calls; /* of count_call */
static int rendezvous[2];

/* A child that runs `body`, and exits with status 0 if that returns. */
static inline pid_t spawn(void (*body)(void))
{
    pid_t child = fork();
    CHECK(child >= 0);
    if (child == 0) {
        body();
        _exit(0);
    }
    return child;
}

static inline void idle(void)
{
    for (;;) {
        pause();
    }
}

static inline void succeed(void)
{
}

static inline int status_of(pid_t child, int options)
{
    int status = 0;
    CHECK(waitpid(child, &status, options) == child);
    return status;
}

static inline bool exits_with(pid_t child, int expected)
{
    int status = status_of(child, 0);
    return WIFEXITED(status) && WEXITSTATUS(status) == expected;
}

static inline bool dies_of(pid_t child, int signal)
{
    int status = status_of(child, 0);
    return WIFSIGNALED(status) && WTERMSIG(status) == signal;
}

static inline bool stops_with(pid_t child, int signal)
{
    int status = status_of(child, WUNTRACED);
    return WIFSTOPPED(status) && WSTOPSIG(status) == signal;
}

static inline void count_call(int signal)
{
    (void)signal;
    calls++;
}

static inline void handle(int signal, void (*handler)(int), int flags)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags};
    CHECK(sigaction(signal, &action, NULL) == 0);
}

static inline void handle_with_info(int signal, void (*handler)(int, siginfo_t *, void *),
                                    int flags)
{
    struct sigaction action = {.sa_sigaction = handler, .sa_flags = flags | SA_SIGINFO};
    CHECK(sigaction(signal, &action, NULL) == 0);
}

static inline sigset_t change_mask(int how, int signal)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, signal);
    CHECK(sigprocmask(how, &set, NULL) == 0);
    return set;
}

/* Returns the set of just that signal. */
static inline sigset_t block(int signal)
{
    return change_mask(SIG_BLOCK, signal);
}

static inline void unblock(int signal)
{
    change_mask(SIG_UNBLOCK, signal);
}

static inline bool is_blocked(int signal)
{
    sigset_t set;
    return sigprocmask(SIG_BLOCK, NULL, &set) == 0 && sigismember(&set, signal);
}

static inline bool is_pending(int signal)
{
    sigset_t set;
    return sigpending(&set) == 0 && sigismember(&set, signal);
}

/* SIGALRM again and again, so that one of them finds the caller waiting. */
static inline void start_ticks(void)
{
    struct itimerval timer = {.it_value.tv_usec = TICK_US, .it_interval.tv_usec = TICK_US};
    CHECK(setitimer(ITIMER_REAL, &timer, NULL) == 0);
}

/* A test's processes wait for each other on one pipe. */
static inline void post(void)
{
    CHECK(write(rendezvous[1], "", 1) == 1);
}

static inline void await(void)
{
    char byte;
    CHECK(read(rendezvous[0], &byte, 1) == 1);
}

static inline int64_t now_ns(clockid_t clock)
{
    struct timespec time;
    CHECK(clock_gettime(clock, &time) == 0);
    return time.tv_sec * 1000000000L + time.tv_nsec;
}

/* Programs that begin with this argument are there to be executed, and run no test. */
#define PROBE "--probe"

/* Runs the test as a shell runs a job: in a group of its own, which is not orphaned. */
__attribute__((constructor)) static void become_a_job(int count, char **arguments)
{
    self = arguments[0];
    if (count > 1 && strcmp(arguments[1], PROBE) == 0) {
        return;
    }
    pid_t job = fork();
    if (job == 0) {
        CHECK(setpgid(0, 0) == 0 && pipe(rendezvous) == 0);
        return;
    }
    int status = status_of(job, 0);
    kill(-job, SIGKILL);
    CHECK_EQUAL(status, 0);
    _exit(EXIT_SUCCESS);
}

#endif
