/*
 * Makes the calls that its arguments spell, such as `read 0 3 seek 0 2`, and prints a line for each
 * on descriptor 9. It builds for Linux too, so that a test can compare the two.
 */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/utsname.h>
#include <termios.h>
#include <unistd.h>

#define REPORT 9

static char **words;
static char bytes[300000];

static const char *word(void)
{
    return *words ? *words++ : "";
}

static int number(void)
{
    return (int)strtol(word(), NULL, 0);
}

static void report(long result)
{
#define NAMED(error) {error, #error}
    static const struct {
        int error;
        const char *name;
    } names[] = {NAMED(EBADF),  NAMED(EPIPE),  NAMED(ESPIPE), NAMED(ENOSPC),
                 NAMED(EAGAIN), NAMED(EISDIR), NAMED(EINTR),  NAMED(ENOENT),
                 NAMED(EINVAL), NAMED(EROFS),  NAMED(ENOTTY), NAMED(EFBIG)};
    for (size_t index = 0; result < 0 && index < sizeof names / sizeof *names; index++) {
        if (names[index].error == errno) {
            dprintf(REPORT, "%s\n", names[index].name);
            return;
        }
    }
    dprintf(REPORT, "%ld\n", result);
}

static void report_bytes(ssize_t count)
{
    if (count < 0) {
        report(count);
    } else {
        dprintf(REPORT, "[%.*s]\n", (int)count, bytes);
    }
}

static void do_read(void)
{
    int descriptor = number();
    report_bytes(read(descriptor, bytes, (size_t)number()));
}

static void do_fill(void)
{
    report(read(number(), bytes, sizeof bytes));
}

static void do_pread(void)
{
    int descriptor = number();
    size_t size = (size_t)number();
    report_bytes(pread(descriptor, bytes, size, number()));
}

static void do_write(void)
{
    int descriptor = number();
    const char *text = word();
    report(write(descriptor, text, strlen(text)));
}

static void do_copy(void)
{
    for (ssize_t count; (count = read(STDIN_FILENO, bytes, sizeof bytes)) != 0;) {
        if (count < 0 || write(STDOUT_FILENO, bytes, (size_t)count) != count) {
            exit(EXIT_FAILURE);
        }
    }
}

static void do_seek(void)
{
    int descriptor = number();
    report(lseek(descriptor, number(), SEEK_CUR));
}

static void do_truncate(void)
{
    int descriptor = number();
    report(ftruncate(descriptor, number()));
}

static void do_sync(void)
{
    report(fsync(number()));
}

static void do_close(void)
{
    report(close(number()));
}

static void do_open(void)
{
    int descriptor = open(word(), O_RDONLY);
    report_bytes(descriptor < 0 ? -1 : read(descriptor, bytes, sizeof bytes));
}

static void do_create(void)
{
    report(creat(word(), 0666) < 0 ? -1 : 0);
}

static void do_describe(void)
{
    int descriptor = number();
    struct stat status;
    if (fstat(descriptor, &status) != 0) {
        report(-1);
        return;
    }
    int flags = fcntl(descriptor, F_GETFL);
    static const char *const access[] = {"r", "w", "rw"};
    dprintf(REPORT, "%c %s%s%s %ld\n", "_pc_d___-"[(status.st_mode & S_IFMT) >> 12],
            access[flags & O_ACCMODE], (flags & O_APPEND) ? "a" : "", isatty(descriptor) ? "t" : "",
            S_ISREG(status.st_mode) ? (long)status.st_size : 0L);
}

static void do_nonblocking(void)
{
    fcntl(number(), F_SETFL, O_NONBLOCK);
}

static void do_poll(void)
{
    struct pollfd slot = {.fd = number(), .events = POLLIN};
    poll(&slot, 1, number());
    dprintf(REPORT, "ready%s%s\n", (slot.revents & POLLIN) ? " in" : "",
            (slot.revents & POLLHUP) ? " hup" : "");
}

static void do_raw(void)
{
    struct termios settings;
    struct winsize window = {.ws_row = 0};
    tcgetattr(STDIN_FILENO, &settings);
    settings.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
    settings.c_cc[VMIN] = (cc_t)number();
    settings.c_cc[VTIME] = 0;
    ioctl(STDIN_FILENO, TIOCGWINSZ, &window);
    report(tcsetattr(STDIN_FILENO, TCSANOW, &settings) ? -1 : window.ws_col);
}

static void on_signal(int signal)
{
    (void)signal;
}

static void do_catch(void)
{
    report(sigaction(number(), &(struct sigaction){.sa_handler = on_signal}, NULL));
}

static void do_tick(void)
{
    struct timeval period = {.tv_usec = number()};
    setitimer(ITIMER_REAL, &(struct itimerval){.it_interval = period, .it_value = period}, NULL);
}

/* Like `copy`, but signals may cut any call short. */
static void do_persist(void)
{
    for (ssize_t count; (count = read(STDIN_FILENO, bytes, sizeof bytes)) != 0;) {
        for (ssize_t done = 0; done < count;) {
            ssize_t written = write(STDOUT_FILENO, bytes + done, (size_t)(count - done));
            done += written > 0 ? written : 0;
        }
    }
}

static void do_signal(void)
{
    int signal = number();
    struct sigaction action;
    sigset_t blocked;
    sigaction(signal, NULL, &action);
    sigprocmask(SIG_SETMASK, NULL, &blocked);
    dprintf(REPORT, "%s%s\n", action.sa_handler == SIG_IGN ? "ignored" : "default",
            sigismember(&blocked, signal) ? " blocked" : "");
}

static void do_raise(void)
{
    raise(number());
}

static void do_exit(void)
{
    exit(number());
}

static void do_leave(void)
{
    if (fork() != 0) {
        exit(EXIT_SUCCESS);
    }
}

static void do_inherited(void)
{
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    dprintf(REPORT, "%o %ld %s\n", (unsigned)umask(0), (long)files.rlim_cur, getenv(word()));
}

static void do_length(void)
{
    report((long)strlen(word()));
}

static void do_system(void)
{
    struct utsname names;
    uname(&names);
    dprintf(REPORT, "%s\n", names.sysname);
}

static void do_shell(void)
{
    report(system(word()));
}

#define STEP(name) {#name, do_##name}

static const struct {
    const char *name;
    void (*take)(void);
} steps[] = {STEP(read),  STEP(fill),     STEP(pread),     STEP(write),       STEP(copy),
             STEP(seek),  STEP(truncate), STEP(sync),      STEP(close),       STEP(open),
             STEP(poll),  STEP(create),   STEP(describe),  STEP(nonblocking), STEP(raw),
             STEP(catch), STEP(tick),     STEP(persist),   STEP(signal),      STEP(raise),
             STEP(exit),  STEP(leave),    STEP(inherited), STEP(length),      STEP(system),
             STEP(shell)};

int main(int, char **arguments)
{
    for (words = arguments + 1; *words;) {
        const char *name = word();
        size_t index = 0;
        while (strcmp(steps[index].name, name) != 0) {
            if (++index == sizeof steps / sizeof *steps) {
                abort();
            }
        }
        steps[index].take();
    }
    return EXIT_SUCCESS;
}
