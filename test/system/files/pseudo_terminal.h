/* What the tests of pseudo-terminals share. */
#ifndef TEST_SYSTEM_FILES_PSEUDO_TERMINAL_H
#define TEST_SYSTEM_FILES_PSEUDO_TERMINAL_H

#include "files.h"

#include <pty.h>
#include <sys/ioctl.h>
#include <termios.h>

struct pair {
    int master;
    int slave;
    char name[32];
};

static inline struct pair open_pair(void)
{
    struct pair pair;
    CHECK_EQUAL(openpty(&pair.master, &pair.slave, pair.name, NULL, NULL), 0);
    return pair;
}

static inline struct termios settings_of(int terminal)
{
    struct termios settings;
    CHECK_EQUAL(tcgetattr(terminal, &settings), 0);
    return settings;
}

static inline void make_raw(int terminal, cc_t minimum, cc_t tenths)
{
    struct termios settings = settings_of(terminal);
    cfmakeraw(&settings);
    settings.c_cc[VMIN] = minimum;
    settings.c_cc[VTIME] = tenths;
    CHECK_EQUAL(tcsetattr(terminal, TCSANOW, &settings), 0);
}

/* Reads exactly that text, in however many pieces it comes. */
static inline void expect(int descriptor, const char *text)
{
    char found[256] = "";
    for (size_t length = 0; length < strlen(text); length = strlen(found)) {
        CHECK(read(descriptor, found + length, strlen(text) - length) > 0);
    }
    CHECK_STRING(found, text);
}

/* Leads a new session on the pair's slave, as a login would. */
static inline void log_in(struct pair pair)
{
    CHECK_EQUAL(close(pair.master), 0);
    CHECK(setsid() > 0);
    CHECK_EQUAL(ioctl(pair.slave, TIOCSCTTY, 0), 0);
}

static inline void block_all_signals(void)
{
    sigset_t all;
    sigfillset(&all);
    CHECK_EQUAL(sigprocmask(SIG_BLOCK, &all, NULL), 0);
}

static inline void await_signal(int signal)
{
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, signal);
    CHECK_EQUAL(sigwait(&wanted, &(int){0}), 0);
}

static inline bool is_pending(int signal)
{
    sigset_t pending;
    CHECK_EQUAL(sigpending(&pending), 0);
    return sigismember(&pending, signal);
}

static inline uint8_t pattern_at(size_t offset)
{
    return (uint8_t)(offset % 251);
}

static inline void send_pattern(int descriptor, size_t size)
{
    uint8_t *bytes = malloc(size);
    CHECK(bytes != NULL);
    for (size_t i = 0; i < size; i++) {
        bytes[i] = pattern_at(i);
    }
    CHECK_EQUAL(write(descriptor, bytes, size), size);
    free(bytes);
}

static inline void receive_pattern(int descriptor, size_t size)
{
    uint8_t bytes[3001];
    for (size_t done = 0; done < size;) {
        ssize_t count = read(descriptor, bytes, sizeof bytes);
        CHECK(count > 0);
        for (ssize_t i = 0; i < count; i++) {
            CHECK_EQUAL(bytes[i], pattern_at(done++));
        }
    }
}

#endif
