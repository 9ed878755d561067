/*
 * The runner stands in on the host for a program that runs in the guest. It keeps the program's
 * descriptors and makes its calls on them, passes signals on, and ends as the program does.
 * interfaces/protocols/hosted.h has what it says. The guest is not trusted: it gets those calls on
 * those descriptors, and nothing else.
 */
#ifndef TOOLS_RUNNER_RUNNER_H
#define TOOLS_RUNNER_RUNNER_H

#include "interfaces/protocols/hosted.h"

#include <poll.h>
#include <signal.h>
#include <stddef.h>

#define STATUS_SYSTEM_FAILED 125
#define STATUS_CANNOT_START  126
#define LAST_SIGNAL          64
/* It ends a call that blocks although poll said that it would not. Nothing else uses this one. */
#define WATCHDOG_SIGNAL SIGSTKFLT

/* A read or a write that waits for its file. */
struct waiting_call {
    struct relay_record record;
    int64_t deadline_ms; /* of a terminal's read that may return nothing; otherwise zero */
    size_t size;
    uint8_t bytes[];
};

struct file {
    int descriptor; /* -1 once the guest has closed it */
    struct hosted_descriptor description;
    bool awaits_opening; /* it is a FIFO, and `descriptor` only names it */
    uint16_t events;     /* that the guest knows of */
    struct waiting_call *waiting[RELAY_OTHER];
};

struct files {
    struct file *list;
    uint32_t count;
};

/* main.c */

_Noreturn void fail(int status, const char *reason);
void *allocate(void *old, size_t size);
bool has_message(void);
void send_message(enum hosted_kind kind, int64_t value, const void *bytes, size_t size);

/* describe.c */

/* These two must come before the runner opens anything, or changes a signal. */
struct files find_files(void);
struct hosted_description describe_process(void);
void send_description(struct hosted_description head, struct files files, const char *program,
                      char **arguments);

/* calls.c */

/* A fork's child needs this again. */
void start_watchdog(void);
uint16_t events_now(int descriptor);
void take_call(struct file *file, const struct relay_record *call, const uint8_t *bytes,
               size_t size);
/* Returns what to poll the file for, and lowers the time-out if it must. */
struct pollfd file_watch(const struct file *file, int *timeout_ms);
void file_attend(struct file *file, uint32_t number, short events);

#endif
