/* pm's list of processes. */
#include "userland/monitor/listing.h"

#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FIRST_CAPACITY 64
#define MINUTE_SECONDS 60
#define HUNDREDTH_NS   10000000UL

static int by_pid(const void *left, const void *right)
{
    const struct pm_listing *first = left;
    const struct pm_listing *second = right;
    return first->identity.pid - second->identity.pid;
}

struct listings listings_take(void)
{
    for (size_t capacity = FIRST_CAPACITY;;) {
        struct pm_listing *each = malloc(capacity * sizeof *each);
        struct buffer room = buffer_out(each, capacity * sizeof *each);
        int64_t result = each == NULL ? -ENOMEM : ask_pm_list(ENDPOINT_PM, room);
        if (result < 0) {
            fail(EXIT_FAILURE, "can't list the processes: %s", strerror((int)-result));
        }
        size_t count = (size_t)result;
        if (count <= capacity) {
            qsort(each, count, sizeof *each, by_pid);
            return (struct listings){.each = each, .count = count, .taken_ns = kernel_clock()};
        }
        free(each);
        capacity = 2 * count;
    }
}

const struct pm_listing *listings_find(const struct listings *listings, int32_t pid)
{
    struct pm_listing wanted = {.identity.pid = pid};
    return bsearch(&wanted, listings->each, listings->count, sizeof wanted, by_pid);
}

void listing_print(const struct pm_listing *listing)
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
    printf("%-5c %7lu %3lu:%02lu.%02lu", (int)listing->state,
           listing->resident_pages * PAGE_BYTES / KIBIBYTE, seconds / MINUTE_SECONDS,
           seconds % MINUTE_SECONDS, listing->cpu_ns % SECOND_NS / HUNDREDTH_NS);
}
