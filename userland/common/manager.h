/* What the commands that talk to rm share. Each of these ends the program if it fails. */
#ifndef USERLAND_COMMON_MANAGER_H
#define USERLAND_COMMON_MANAGER_H

#include "interfaces/protocols/rm.h"
#include <riffle/ipc.h>
#include <stdbool.h>

#define STATUS_USAGE 2

struct statuses {
    struct rm_status each[RM_MAX_SERVICES];
    size_t count;
};

/* The components and the kernel. */
struct movables {
    struct rm_movable each[RM_MAX_MOVABLES];
    size_t count;
};

/* One line on stderr, after the program's name. */
void complain(const char *format, ...) __attribute__((format(printf, 1, 2)));
_Noreturn void fail(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Prints `usage` and exits, if an argument asks for it. */
void offer_help(char **arguments, const char *usage);

/* Takes a flag out of a NULL-ended list, and says whether it was there. */
bool take_flag(char **arguments, const char *flag);

/* Refuses a list that isn't empty. */
void expect_end(char **arguments);

void manager_statuses(struct statuses *statuses);
void manager_movables(struct movables *movables);

/* Refuses a name that no component has. */
void manager_check_name(const char *name);

struct rm_service manager_service(const char *name);

/* Takes rm's answer. Fails for want of permission; returns other errors. */
int64_t manager_result(int64_t result);

void print_json_string(const char *text);

/* Returns `status`, or fails if the output was not all written. */
int finish_output(int status);

#endif
