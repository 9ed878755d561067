/* Messages for the log: each is one datagram to /dev/log, in the format of RFC 3164. */
#include <errno.h>
#include <fcntl.h>
#include <paths.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/un.h>
#include <syslog.h>
#include <time.h>
#include <unistd.h>

#define MESSAGE_SIZE 2048
#define TAG_LENGTH   64
#define NO_SOCKET    (-1)

static const char *_Atomic tag;
static atomic_int options;
static atomic_int default_facility = LOG_USER;
static atomic_int wanted_levels = LOG_UPTO(LOG_DEBUG);
/* Only LOG_NDELAY keeps one, for a program that will lose sight of /dev, as by chroot. */
static atomic_int kept_socket = NO_SOCKET;

static int connect_to_log(void)
{
    static const struct sockaddr_un address = {.sun_family = AF_UNIX, .sun_path = "/dev/log"};
    int descriptor = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (descriptor >= 0 &&
        connect(descriptor, (const struct sockaddr *)&address, sizeof address) != 0) {
        close(descriptor);
        return NO_SOCKET;
    }
    return descriptor;
}

static void keep(int descriptor)
{
    int earlier = atomic_exchange(&kept_socket, descriptor);
    if (earlier != NO_SOCKET) {
        close(earlier);
    }
}

void openlog(const char *new_tag, int new_options, int facility)
{
    int error = errno;
    tag = new_tag != NULL ? new_tag : tag;
    options = new_options;
    if (facility != 0 && (facility & ~LOG_FACMASK) == 0) {
        default_facility = facility;
    }
    if ((new_options & LOG_NDELAY) != 0 && kept_socket == NO_SOCKET) {
        keep(connect_to_log());
    }
    errno = error;
}

void closelog(void)
{
    tag = NULL;
    keep(NO_SOCKET);
}

int setlogmask(int levels)
{
    return levels != 0 ? atomic_exchange(&wanted_levels, levels) : wanted_levels;
}

static bool deliver(const char *message)
{
    int kept = kept_socket;
    if (kept != NO_SOCKET && send(kept, message, strlen(message), MSG_NOSIGNAL) >= 0) {
        return true;
    }
    int descriptor = connect_to_log();
    if (descriptor == NO_SOCKET) {
        return false;
    }
    bool is_sent = send(descriptor, message, strlen(message), MSG_NOSIGNAL) >= 0;
    close(descriptor);
    return is_sent;
}

static void write_line(int descriptor, const char *text)
{
    (void)dprintf(descriptor, "%s%s", text, text[strlen(text) - 1] == '\n' ? "" : "\n");
}

/* Writes the priority and the time, and returns where the tag goes. */
static char *write_heading(char message[MESSAGE_SIZE], int priority)
{
    time_t now = time(NULL);
    struct tm date = {0};
    localtime_r(&now, &date);
    char *end = message + sprintf(message, "<%d>", priority);
    return end + strftime(end, sizeof "Jan  1 00:00:00 ", "%b %e %T ", &date);
}

static void log_message(int priority, int error, const char *format, va_list arguments)
{
    char message[MESSAGE_SIZE];
    char *text = write_heading(message, priority);
    const char *name = tag;
    char *end = text + sprintf(text, "%.*s", TAG_LENGTH, name != NULL ? name : getprogname());
    end += (options & LOG_PID) != 0 ? sprintf(end, "[%d]: ", getpid()) : sprintf(end, ": ");
    errno = error; /* for %m */
    (void)vsnprintf(end, (size_t)(message + sizeof message - end), format, arguments);

    if ((options & LOG_PERROR) != 0) {
        write_line(STDERR_FILENO, text);
    }
    if (!deliver(message) && (options & LOG_CONS) != 0) {
        int console = open(_PATH_CONSOLE, O_WRONLY | O_NOCTTY | O_CLOEXEC);
        if (console >= 0) {
            write_line(console, text);
            close(console);
        }
    }
}

void vsyslog(int priority, const char *format, va_list arguments)
{
    if ((wanted_levels & LOG_MASK(LOG_PRI(priority))) == 0) {
        return;
    }
    int error = errno;
    int facility = (priority & LOG_FACMASK) != 0 ? priority & LOG_FACMASK : default_facility;
    int cancel_state = 0;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    log_message(facility | LOG_PRI(priority), error, format, arguments);
    pthread_setcancelstate(cancel_state, NULL);
    errno = error;
}

void syslog(int priority, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsyslog(priority, format, arguments);
    va_end(arguments);
}
