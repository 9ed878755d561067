/*
 * usage: runner PROGRAM ARGV0 [ARGUMENT...]
 *        runner --fifo DESCRIPTOR
 *
 * libc/start/on_linux.S executes the first, by a link that lies beside the socket of `riffle env`.
 * That starts the second itself, with a connection as standard input, to serve one open of a FIFO.
 */
#include "tools/runner/runner.h"

#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#define STATUS_SIGNAL_BASE 128
#define GUEST_IS_GONE      "its guest has stopped"

/* The slots of the poll. The files' follow. */
enum slot {
    SLOT_GUEST,
    SLOT_SIGNALS,
    SLOT_COUNT,
};

static const char *program = "runner";
static struct files files;
static int guest = -1;
static int signals = -1;
static bool has_ended; /* the program has, and only its files are left to serve */

void fail(int status, const char *reason)
{
    /* If standard error was closed, its number may be one of the runner's own by now. */
    if (!has_ended && guest != STDERR_FILENO && signals != STDERR_FILENO) {
        dprintf(STDERR_FILENO, "riffle: %s: %s\n", program, reason);
    }
    _exit(status);
}

void *allocate(void *old, size_t size)
{
    void *memory = realloc(old, size);
    if (!memory) {
        fail(STATUS_SYSTEM_FAILED, strerror(ENOMEM));
    }
    return memory;
}

bool has_message(void)
{
    return events_now(guest) & ~POLLOUT;
}

/* If the other end has gone, the next receive tells, after any last words. */
void send_message(enum hosted_kind kind, int64_t value, const void *bytes, size_t size)
{
    struct hosted_header header = {.kind = kind, .value = value};
    struct iovec parts[] = {{&header, sizeof header}, {(void *)bytes, size}};
    struct msghdr message = {.msg_iov = parts, .msg_iovlen = sizeof parts / sizeof *parts};
    while (sendmsg(guest, &message, MSG_NOSIGNAL) < 0 && errno == EINTR) {
    }
}

/* It goes by a descriptor, since the folder's path may be too long for an address. */
static void connect_to_guest(void)
{
    char *own_path = strdup((const char *)getauxval(AT_EXECFN));
    int folder = own_path ? open(dirname(own_path), O_PATH | O_DIRECTORY) : -1;
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    (void)snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/socket", folder);
    guest = socket(AF_UNIX, SOCK_SEQPACKET, 0);
    if (guest < 0) {
        fail(STATUS_CANNOT_START, strerror(errno));
    }
    if (connect(guest, (const struct sockaddr *)&address, sizeof address) != 0) {
        fail(STATUS_CANNOT_START, "this is a Riffle program, and its `riffle env` has ended");
    }
    close(folder);
    free(own_path);
}

/* The terminal's two stops act on the runner, whose calls they are about. */
static void catch_signals(void)
{
    sigset_t caught;
    sigset_t own;
    sigfillset(&caught);
    sigdelset(&caught, SIGTTIN);
    sigdelset(&caught, SIGTTOU);
    sigdelset(&caught, WATCHDOG_SIGNAL);
    sigprocmask(SIG_BLOCK, &caught, NULL);
    sigemptyset(&own);
    sigaddset(&own, WATCHDOG_SIGNAL);
    sigprocmask(SIG_UNBLOCK, &own, NULL);
    signals = signalfd(-1, &caught, SFD_NONBLOCK);
    if (signals < 0) {
        fail(STATUS_CANNOT_START, strerror(errno));
    }
}

static void pass_signals_on(void)
{
    struct signalfd_siginfo signal;
    while (read(signals, &signal, sizeof signal) == sizeof signal) {
        /* A terminal's signal is for the whole job, and so is the one that undoes its stop. */
        bool is_for_job = (signal.ssi_code == SI_KERNEL && signal.ssi_signo != SIGALRM) ||
                          signal.ssi_signo == SIGCONT;
        send_message(is_for_job ? HOSTED_SIGNAL_GROUP : HOSTED_SIGNAL, signal.ssi_signo, NULL, 0);
    }
}

/* Takes a signal's default action. */
static void suffer(int number)
{
    sigset_t set;
    sigset_t before;
    sigemptyset(&set);
    sigaddset(&set, number);
    (void)signal(number, SIG_DFL);
    (void)raise(number);
    sigprocmask(SIG_UNBLOCK, &set, &before);
    sigprocmask(SIG_SETMASK, &before, NULL);
}

static void stop(int number)
{
    suffer(number == SIGTSTP || number == SIGTTIN || number == SIGTTOU ? number : SIGSTOP);
    /* In an orphaned group the stop is dropped, and nobody would ever continue the program. */
    sigset_t pending;
    if (sigpending(&pending) != 0 || sigismember(&pending, SIGCONT) != 1) {
        send_message(HOSTED_SIGNAL_GROUP, SIGCONT, NULL, 0);
    }
}

static bool any_file_is_open(void)
{
    for (uint32_t index = 0; index < files.count; index++) {
        if (files.list[index].descriptor >= 0) {
            return true;
        }
    }
    return false;
}

static void serve_files_only(void)
{
    has_ended = true;
    close(signals);
    signals = -1;
    start_watchdog();
}

/* If the program has left others behind that hold its files, a child goes on serving those. */
static void end(int status)
{
    if (any_file_is_open() && fork() == 0) {
        serve_files_only();
        return;
    }
    if (WIFSIGNALED(status)) {
        prctl(PR_SET_DUMPABLE, 0); /* the runner's core would mislead */
        suffer(WTERMSIG(status));
        _exit(STATUS_SIGNAL_BASE + WTERMSIG(status));
    }
    _exit(WEXITSTATUS(status));
}

static void obey_guest(void)
{
    static struct hosted_relay message;
    ssize_t size = recv(guest, &message, sizeof message, 0);
    if (size < 0 && (errno == EINTR || errno == ECONNRESET)) {
        return; /* what was sent before a reset can still be had */
    }
    if (size < (ssize_t)sizeof message.header) {
        fail(STATUS_SYSTEM_FAILED, GUEST_IS_GONE);
    }
    size_t before_bytes = offsetof(struct hosted_relay, bytes);
    uint32_t kind = message.header.kind;
    if (kind == HOSTED_RELAY && (size_t)size >= before_bytes &&
        message.record.number < files.count && files.list[message.record.number].descriptor >= 0) {
        take_call(&files.list[message.record.number], &message.record, message.bytes,
                  (size_t)size - before_bytes);
    } else if (kind == HOSTED_STOPPED && !has_ended) {
        stop((int)message.header.value);
    } else if (kind == HOSTED_ENDED && !has_ended) {
        end((int)message.header.value);
    } else if (kind == HOSTED_FAILED) {
        const char *reason = (const char *)&message + sizeof message.header;
        fail((int)message.header.value, strndup(reason, (size_t)size - sizeof message.header));
    } else {
        fail(STATUS_SYSTEM_FAILED, "the guest sent what it shouldn't have");
    }
}

static void serve(void)
{
    struct pollfd *slots = allocate(NULL, (SLOT_COUNT + files.count) * sizeof *slots);
    while (!has_ended || any_file_is_open()) {
        int timeout_ms = -1;
        slots[SLOT_GUEST] = (struct pollfd){.fd = guest, .events = POLLIN};
        slots[SLOT_SIGNALS] = (struct pollfd){.fd = signals, .events = POLLIN};
        for (uint32_t index = 0; index < files.count; index++) {
            slots[SLOT_COUNT + index] = file_watch(&files.list[index], &timeout_ms);
        }
        if (poll(slots, SLOT_COUNT + files.count, timeout_ms) < 0 && errno != EINTR) {
            fail(STATUS_SYSTEM_FAILED, strerror(errno));
        }
        if (slots[SLOT_SIGNALS].revents) {
            pass_signals_on();
        }
        for (uint32_t index = 0; index < files.count; index++) {
            file_attend(&files.list[index], index, slots[SLOT_COUNT + index].revents);
        }
        if (slots[SLOT_GUEST].revents) {
            obey_guest();
        }
    }
    free(slots);
}

static int serve_fifo(const char *descriptor)
{
    static struct file fifo = {.awaits_opening = true, .events = POLLNVAL};
    fifo.descriptor = (int)strtol(descriptor, NULL, 0);
    files = (struct files){.list = &fifo, .count = 1};
    guest = STDIN_FILENO;
    catch_signals();
    serve_files_only();
    serve();
    return EXIT_SUCCESS;
}

int main(int count, char **words)
{
    if (count < 2) {
        fail(STATUS_CANNOT_START, "only a guest program starts this; see `riffle env --help`");
    }
    if (count == 3 && strcmp(words[1], "--fifo") == 0) {
        return serve_fifo(words[2]);
    }
    program = words[1];
    files = find_files();
    struct hosted_description head = describe_process();
    /* The program's limit goes with it. The runner needs a few descriptors of its own. */
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
    catch_signals();
    start_watchdog();
    connect_to_guest();
    send_description(head, files, program, words + 2);
    serve();
    return EXIT_SUCCESS;
}
