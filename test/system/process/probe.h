/* What a test program does when it is executed as `PROGRAM --probe WHAT...`. */
#ifndef TEST_PROCESS_PROBE_H
#define TEST_PROCESS_PROBE_H

#include "support.h"

static int print_strings(char **strings)
{
    for (; *strings != NULL; strings++) {
        printf("[%s]", *strings);
    }
    return 0;
}

static int check_signals(void)
{
    CHECK(signal(SIGUSR1, SIG_DFL) == SIG_DFL && signal(SIGINT, SIG_DFL) == SIG_IGN);
    CHECK(is_blocked(SIGUSR2) && is_pending(SIGUSR2) && alarm(0) > 0);
    return 0;
}

static int print_ids(void)
{
    uid_t users[3];
    CHECK(getresuid(&users[0], &users[1], &users[2]) == 0);
    printf("%u %u %u %u", users[0], users[1], users[2], getegid());
    return 0;
}

static int use_stack(size_t bytes)
{
    volatile char frame[bytes];
    for (size_t left = bytes; left > 0; left -= 1024) {
        frame[left - 1] = 0;
    }
    return frame[bytes - 1];
}

static int probe(char **arguments)
{
    const char *what = arguments[0];
    if (strcmp(what, "exit") == 0) {
        return (int)strtol(arguments[1], NULL, 10);
    }
    if (strcmp(what, "stack") == 0) {
        return use_stack(strtoul(arguments[1], NULL, 10));
    }
    if (strcmp(what, "environment") == 0) {
        return print_strings(environ);
    }
    if (strcmp(what, "signals") == 0) {
        return check_signals();
    }
    if (strcmp(what, "exec") == 0) {
        execv(arguments[1], arguments + 1); /* a shell would take the file for a script */
        return printf("%s", errno == ENOEXEC ? "ENOEXEC" : strerror(errno)) < 0;
    }
    if (strcmp(what, "ids") == 0) {
        return print_ids();
    }
    if (strcmp(what, "addresses") == 0) {
        return printf("%p %p", (void *)probe, __builtin_frame_address(0)) < 0;
    }
    return print_strings(arguments);
}

__attribute__((constructor)) static void probe_if_asked(int count, char **arguments)
{
    if (count > 2 && strcmp(arguments[1], PROBE) == 0) {
        exit(probe(arguments + 2));
    }
}

#endif
