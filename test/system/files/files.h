/* What the tests of files share. Every expectation in this folder holds on Linux too, unless noted.
 */
#ifndef TEST_SYSTEM_FILES_FILES_H
#define TEST_SYSTEM_FILES_FILES_H

#include "test/check.h"

#include <fcntl.h>
#include <grp.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    ALICE = 1001,
    BOB = 1002,
    STAFF = 2001,
    OTHER_GROUP = 2002
};

/* Runs the statement that follows in a child, waits for it, and checks that it passed. */
#define IN_CHILD for (pid_t forked = checked_fork(); forked == 0 || (finish(forked), 0); _exit(0))

/* The same without waiting. */
#define IN_BACKGROUND(child) for (; ((child) = checked_fork()) == 0; _exit(0))

static inline pid_t checked_fork(void)
{
    pid_t child = fork();
    CHECK(child >= 0);
    return child;
}

static inline int wait_status(pid_t child)
{
    int status = 0;
    CHECK_EQUAL(waitpid(child, &status, 0), child);
    return status;
}

static inline void finish(pid_t child)
{
    CHECK_EQUAL(wait_status(child), 0);
}

static inline int must_open(const char *path, int flags)
{
    int descriptor = open(path, flags, 0644);
    check_true(path, descriptor >= 0);
    return descriptor;
}

static inline void put(int descriptor, const char *text)
{
    CHECK_EQUAL(write(descriptor, text, strlen(text)), strlen(text));
}

/* One read, as a string that lasts until the next. */
static inline const char *take(int descriptor, size_t size)
{
    static char text[256];
    ssize_t count = read(descriptor, text, size < sizeof text ? size : sizeof text - 1);
    CHECK(count >= 0);
    text[count] = '\0';
    return text;
}

static inline void make_file(const char *path, const char *text)
{
    int descriptor = must_open(path, O_WRONLY | O_CREAT | O_TRUNC);
    put(descriptor, text);
    CHECK_EQUAL(close(descriptor), 0);
}

static inline void make_folder(const char *path)
{
    check_equal(path, mkdir(path, 0755), 0);
}

static inline const char *contents(const char *path)
{
    int descriptor = must_open(path, O_RDONLY);
    const char *text = take(descriptor, SIZE_MAX);
    close(descriptor);
    return text;
}

static inline struct stat status_of(const char *path)
{
    struct stat status;
    check_equal(path, lstat(path, &status), 0);
    return status;
}

static inline mode_t mode_of(const char *path)
{
    return status_of(path).st_mode & 07777;
}

/* The user's own group has the user's number, and STAFF is a supplementary one. */
static inline void become(uid_t user)
{
    CHECK_EQUAL(setgroups(1, (gid_t[]){STAFF}), 0);
    CHECK_EQUAL(setgid(user), 0);
    CHECK_EQUAL(setuid(user), 0);
}

/* Makes it likely that another process is waiting by now. No result depends on that. */
static inline void let_others_run(void)
{
    usleep(20000);
}

static volatile sig_atomic_t signals_seen;

static inline void count_signal(int signal)
{
    (void)signal;
    signals_seen++;
}

static inline void catch_signal(int signal, int flags)
{
    struct sigaction action = {.sa_flags = flags};
    action.sa_handler = count_signal;
    CHECK_EQUAL(sigaction(signal, &action, NULL), 0);
}

/* Signals keep coming, so one arrives during the next call that waits, however late that starts. */
static inline void interrupt_often(int flags)
{
    catch_signal(SIGALRM, flags);
    const struct timeval period = {.tv_usec = 20000};
    CHECK_EQUAL(setitimer(ITIMER_REAL,
                          &(struct itimerval){.it_interval = period, .it_value = period}, NULL),
                0);
}

/* Returns how much it took to fill the pipe, whose end stays blocking. */
static inline size_t fill_pipe(int writer)
{
    static const char block[PIPE_BUF];
    size_t total = 0;
    CHECK_EQUAL(fcntl(writer, F_SETFL, O_NONBLOCK), 0);
    while (write(writer, block, sizeof block) > 0) {
        total += sizeof block;
    }
    CHECK_EQUAL(errno, EAGAIN);
    CHECK_EQUAL(fcntl(writer, F_SETFL, 0), 0);
    return total;
}

static inline int events_now(int descriptor)
{
    struct pollfd entry = {.fd = descriptor, .events = POLLIN | POLLOUT};
    int ready = poll(&entry, 1, 0);
    CHECK_EQUAL(ready, entry.revents != 0);
    return entry.revents;
}

#endif
