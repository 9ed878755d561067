/*
 * plant PLACE FAULT [moved]: has `kernel`, a component or this `program` commit a planted fault,
 * after a move if asked, and prints whether it went through.
 */
#include "test/faults/planted.h"
#include "test/kernel/bugs.h"

#include <err.h>
#include <riffle/kernel.h>
#include <riffle/service.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define COMMAND_SIZE 64
#define NAME(name)   #name,

static uint32_t row_of(const char *fault)
{
    static const char *const names[] = {PLANTED_FAULTS(NAME)};

    for (uint32_t row = 0; row < sizeof names / sizeof *names; row++) {
        if (strcmp(names[row], fault) == 0) {
            return row;
        }
    }
    errx(2, "%s: no such fault", fault);
}

static void move(const char *place)
{
    char command[COMMAND_SIZE];

    if (strcmp(place, "program") == 0) {
        snprintf(command, sizeof command, "rerand --pid %d", getpid());
    } else {
        snprintf(command, sizeof command, "rerand %s", place);
    }
    if (system(command) != 0) { /* NOLINT(cert-env33-c): as a user would */
        errx(2, "%s did not move", place);
    }
}

/* The kernel's bug makes a constant's page writable, by way of the direct map. */
static bool unlock_constant(void)
{
    static const char constant = 0;

    (void)*(const volatile char *)&constant;
    kernel_trap((enum kernel_call)STRAY_THROUGH_DIRECT_MAP, (uintptr_t)&constant, 0, 0, 0);
    __asm__ volatile("movb $1, (%0)" : : "r"(&constant) : "memory");
    return *(const volatile char *)&constant == 1;
}

static int64_t commit(const char *place, uint32_t row)
{
    struct message request = {.type = row};

    if (strcmp(place, "program") == 0) {
        return planted_commit(row);
    }
    if (strcmp(place, "kernel") == 0) {
        return kernel_trap((enum kernel_call)COMMIT_PLANTED_FAULT, row, 0, 0, 0);
    }
    int64_t endpoint = service_look_up(place);
    return endpoint < 0 ? endpoint : ipc_call((endpoint_t)endpoint, &request);
}

int main(int count, char **arguments)
{
    if (count < 3) {
        errx(2, "usage: plant PLACE FAULT [moved]");
    }
    if (count > 3) {
        move(arguments[1]);
    }
    bool has_effect = strcmp(arguments[2], "page_table") == 0
                          ? unlock_constant()
                          : commit(arguments[1], row_of(arguments[2])) == 1;
    puts(has_effect ? "went through" : "had no effect");
    return 0;
}
