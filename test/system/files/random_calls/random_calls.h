/* What the parts of random_calls share. main.c says what the program is for. */
#ifndef TEST_SYSTEM_FILES_RANDOM_CALLS_RANDOM_CALLS_H
#define TEST_SYSTEM_FILES_RANDOM_CALLS_RANDOM_CALLS_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#define COUNT(array)       (sizeof(array) / sizeof *(array))
#define ONE_OF(type, ...)  ((type[]){__VA_ARGS__}[below(COUNT(((type[]){__VA_ARGS__})))])
#define NAMED(constant)    {#constant, constant}
#define CALL(name, weight) {#name, call_##name, weight}

enum {
    FIRST_DESCRIPTOR = 3,
    DESCRIPTOR_LIMIT = 12,
    CHILD_CALLS = 12,
};

struct constant {
    const char *name;
    int value;
};

struct call {
    const char *name;
    void (*make)(void);
    unsigned weight;
};

/* Each ends with a call that has no name. */
extern const struct call name_calls[], attribute_calls[], descriptor_calls[], process_calls[];

/* main.c */

extern const char *program;
extern char home[PATH_MAX];
extern bool is_child;

void run(long count);

/* arguments.c */

extern uint64_t random_state;

unsigned below(size_t limit);
mode_t type_of(int file);

/* Each of these draws an argument, and prints it. C leaves the order of arguments open, so no call
 * has two of them among its own. */
long number(long value);
int choice(const struct constant *constants, size_t count);
int descriptor(void);
int start(void);
const char *path(void);
mode_t mode(void);
int identity(void);
off_t offset(void);

#define CHOICE(...)                                                                                \
    choice((struct constant[]){__VA_ARGS__}, COUNT(((struct constant[]){__VA_ARGS__})))
#define MAYBE(flag, one_in) (below(one_in) == 0 ? (printf("|" #flag), flag) : 0)

/* results.c */

/* Prints a call's outcome. Returns whether it succeeded. */
bool result(long value);
uint32_t hash(const void *bytes, size_t size);

/* processes.c */

void catch_signal(int signal);
void end_sleepers(void);

#endif
