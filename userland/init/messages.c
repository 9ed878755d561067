/*
 * Keeps what programs give to `syslog`. A thread appends each datagram that comes to /dev/log to
 * /var/log/messages, with the time and the sender's user ID, neither of which the sender chooses.
 * init forks while it runs, so it takes no lock of the C library's.
 */
#include "userland/init/init.h"

#ifdef __riffle__
#include <ctype.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <syslog.h>
#include <time.h>
#include <unistd.h>

#define SOCKET_PATH     "/dev/log"
#define FOLDER          "/var/log"
#define CURRENT         FOLDER "/messages"
#define PREVIOUS        FOLDER "/messages.0"
#define MOST_FILE_BYTES (1 << 20)
#define MESSAGE_SIZE    2048
#define HEADING_SIZE    64
#define STACK_BYTES     0x10000
#define DECIMAL         10
#define SENDERS_TIME    "Jan  1 00:00:00 "

static int listener = -1;

/* Returns false if none came whole. */
static bool receive(char text[MESSAGE_SIZE], struct ucred *sender)
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof *sender)];
    struct iovec room = {text, MESSAGE_SIZE - 1};
    struct msghdr message = {.msg_iov = &room,
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    ssize_t length = recvmsg(listener, &message, 0);
    const struct cmsghdr *header = length >= 0 ? CMSG_FIRSTHDR(&message) : NULL;
    if (header == NULL || header->cmsg_type != SCM_CREDENTIALS) {
        return false;
    }
    memcpy(sender, CMSG_DATA(header), sizeof *sender);
    while (length > 0 && (text[length - 1] == '\n' || text[length - 1] == '\0')) {
        length--;
    }
    text[length] = '\0';
    /* So that a message is one line, and can't command the reader's terminal. */
    for (ssize_t index = 0; index < length; index++) {
        if (iscntrl((unsigned char)text[index])) {
            text[index] = ' ';
        }
    }
    return true;
}

/* Steps over the priority and the time, where the message has them. */
static const char *take_level(char **text)
{
    static const char *const levels[] = {"emerg",   "alert",  "crit", "err",
                                         "warning", "notice", "info", "debug"};
    char *end = *text;
    long priority = **text == '<' ? strtol(*text + 1, &end, DECIMAL) : 0;
    if (end == *text || *end != '>') {
        return levels[LOG_NOTICE];
    }
    *text = end + 1;
    bool has_time = strlen(*text) >= strlen(SENDERS_TIME);
    for (size_t index = 0; has_time && index < strlen(SENDERS_TIME); index++) {
        has_time = (SENDERS_TIME[index] == ':') == ((*text)[index] == ':');
    }
    *text += has_time ? strlen(SENDERS_TIME) : 0;
    return levels[LOG_PRI(priority)];
}

/* The file is opened each time, so it may be removed, and an unused log leaves the disk alone. */
static void append(const char *line)
{
    struct stat status;
    if (stat(CURRENT, &status) != 0) {
        (void)mkdir(FOLDER, S_IRWXU | S_IRGRP | S_IXGRP | S_IROTH | S_IXOTH);
    } else if (status.st_size >= MOST_FILE_BYTES) {
        (void)rename(CURRENT, PREVIOUS);
    }
    int file = open(CURRENT, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NONBLOCK | O_NOCTTY,
                    S_IRUSR | S_IWUSR);
    if (file >= 0) {
        write_all(file, line, strlen(line));
        close(file);
    }
}

static void *keep_messages(void *)
{
    for (;;) {
        char message[MESSAGE_SIZE];
        struct ucred sender;
        if (!receive(message, &sender)) {
            continue;
        }
        char *text = message;
        const char *level = take_level(&text);
        char line[HEADING_SIZE + MESSAGE_SIZE];
        struct tm date;
        time_t now = time(NULL);
        size_t length = strftime(line, HEADING_SIZE, "%FT%TZ", gmtime_r(&now, &date));
        (void)snprintf(line + length, sizeof line - length, " uid=%u %s %s\n", sender.uid, level,
                       text);
        append(line);
    }
}

static bool start_thread(void)
{
    sigset_t all;
    sigset_t earlier;
    pthread_attr_t attributes;
    pthread_t thread;
    sigfillset(&all);
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_sigmask(SIG_SETMASK, &all, &earlier);
    int error = pthread_create(&thread, &attributes, keep_messages, NULL);
    pthread_sigmask(SIG_SETMASK, &earlier, NULL);
    return error == 0;
}

void messages_start(void)
{
    static const struct sockaddr_un address = {.sun_family = AF_UNIX, .sun_path = SOCKET_PATH};
    static const int yes = 1;
    listener = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (listener < 0) {
        return;
    }
    if (setsockopt(listener, SOL_SOCKET, SO_PASSCRED, &yes, sizeof yes) != 0 ||
        bind(listener, (const struct sockaddr *)&address, sizeof address) != 0 ||
        chmod(SOCKET_PATH, DEFFILEMODE) != 0 || !start_thread()) {
        close(listener); /* or senders would wait for ever */
    }
}
#else
void messages_start(void)
{
}
#endif
