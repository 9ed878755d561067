/* Lists the programs that are running. `service list` lists the components. */
#include "servers/pm/protocol.h"

#include <pwd.h>
#include <riffle/ipc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define STATUS_USAGE   2
#define FIRST_CAPACITY 64
#define KIBIBYTE       1024
#define MINUTE_SECONDS 60
#define SECOND_NS      1000000000UL
#define HUNDREDTH_NS   10000000UL

static const char usage[] =
    "usage: ps [-A|-e]\n"
    "Lists every process. STATE is R (runs), S (waits), T (stopped) or Z (not yet waited for).\n"
    "RSS is in KiB, with shared pages; TIME is CPU time.";

static struct pm_listing *list(size_t *count)
{
    for (size_t capacity = FIRST_CAPACITY;; capacity = 2 * *count) {
        struct pm_listing *listings = malloc(capacity * sizeof *listings);
        struct message message = {
            .type = PM_LIST,
            .buffers = {buffer_out(listings, capacity * sizeof *listings)},
        };
        int64_t result = listings == NULL ? -ENOMEM : ipc_call(ENDPOINT_PM, &message);
        if (result < 0) {
            fprintf(stderr, "ps: %s\n", strerror((int)-result));
            exit(EXIT_FAILURE);
        }
        *count = (size_t)result;
        if (*count <= capacity) {
            return listings;
        }
        free(listings);
    }
}

static int by_pid(const void *left, const void *right)
{
    const struct pm_listing *first = left;
    const struct pm_listing *second = right;
    return first->identity.pid - second->identity.pid;
}

static void print(const struct pm_listing *listing)
{
    const struct pm_identity *identity = &listing->identity;
    printf("%6d %6d %6d %6d ", identity->pid, identity->parent, identity->process_group,
           identity->session);
    const struct passwd *account = getpwuid(identity->user.effective);
    if (account != NULL) {
        printf("%-8s ", account->pw_name);
    } else {
        printf("%-8u ", identity->user.effective);
    }
    uint64_t seconds = listing->cpu_ns / SECOND_NS;
    printf("%-5c %7lu %3lu:%02lu.%02lu %s\n", (int)listing->state,
           listing->resident_pages * PAGE_BYTES / KIBIBYTE, seconds / MINUTE_SECONDS,
           seconds % MINUTE_SECONDS, listing->cpu_ns % SECOND_NS / HUNDREDTH_NS, listing->name);
}

int main(int argument_count, char **arguments)
{
    for (int index = 1; index < argument_count; index++) {
        const char *argument = arguments[index];
        if (strcmp(argument, "--help") == 0) {
            puts(usage);
            return EXIT_SUCCESS;
        }
        if (strcmp(argument, "-A") != 0 && strcmp(argument, "-e") != 0) {
            fprintf(stderr, "ps: unknown argument '%s'; see ps --help\n", argument);
            return STATUS_USAGE;
        }
    }
    size_t count = 0;
    struct pm_listing *listings = list(&count);
    qsort(listings, count, sizeof *listings, by_pid);
    puts("   PID   PPID   PGID    SID USER     STATE     RSS      TIME COMMAND");
    for (size_t index = 0; index < count; index++) {
        print(&listings[index]);
    }
    free(listings);
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
