/* The processes by their share of the CPU, again and again. */
#include "userland/common/screen.h"
#include "userland/monitor/listing.h"

#include <stdio.h>
#include <stdlib.h>

#define DEFAULT_DELAY_MS 2000
#define FIRST_DELAY_MS   300
#define PERCENT          100

static const char usage[] =
    "usage: top [-b] [-n COUNT] [-d SECONDS]\n"
    "Shows the processes by their share of the CPU every 2 s, or as -d says, until q is pressed\n"
    "or COUNT times. With -b, or without a terminal, it prints one whole table after another.\n"
    "The columns are those of ps. What the shares leave over is idle time, and the servers'.\n";

struct row {
    const struct pm_listing *listing;
    uint64_t used_ns;
};

static struct listings last;

static int by_use(const void *left, const void *right)
{
    const struct row *first = left;
    const struct row *second = right;
    if (first->used_ns != second->used_ns) {
        return first->used_ns < second->used_ns ? 1 : -1;
    }
    return first->listing->identity.pid - second->listing->identity.pid;
}

static struct row *rank(const struct listings *before, const struct listings *now)
{
    struct row *rows = malloc(now->count * sizeof *rows);
    if (rows == NULL) {
        fail(EXIT_FAILURE, "out of memory");
    }
    for (size_t index = 0; index < now->count; index++) {
        const struct pm_listing *listing = &now->each[index];
        const struct pm_listing *old = listings_find(before, listing->identity.pid);
        bool is_same = old != NULL && old->started_ns == listing->started_ns;
        rows[index] = (struct row){listing, listing->cpu_ns - (is_same ? old->cpu_ns : 0)};
    }
    qsort(rows, now->count, sizeof *rows, by_use);
    return rows;
}

static void show(const struct listings *before, const struct listings *now,
                 const struct screen *screen)
{
    struct system_info info = {0};
    kernel_system_info(&info);
    printf("up %lu s, %zu processes, %lu of %lu KiB used\n", now->taken_ns / SECOND_NS, now->count,
           (info.total_frames - info.free_frames) * PAGE_BYTES / KIBIBYTE,
           info.total_frames * PAGE_BYTES / KIBIBYTE);
    puts(LISTING_HEADING " %CPU COMMAND");
    struct row *rows = rank(before, now);
    size_t count = screen_rows_that_fit(screen, now->count);
    for (size_t index = 0; index < count; index++) {
        uint64_t share = rows[index].used_ns * PERCENT / (now->taken_ns - before->taken_ns);
        listing_print(rows[index].listing);
        printf(" %4lu %.14s\n", share < PERCENT ? share : PERCENT, rows[index].listing->name);
    }
    free(rows);
}

static void draw(const struct screen *screen)
{
    struct listings now = listings_take();
    show(&last, &now, screen);
    free(last.each);
    last = now;
}

int main(int count, char **arguments)
{
    struct screen screen = {.delay_ms = DEFAULT_DELAY_MS, .first_delay_ms = FIRST_DELAY_MS};
    offer_help(arguments + 1, usage);
    screen_parse(&screen, count, arguments);
    last = listings_take();
    screen_repeat(&screen, draw);
    free(last.each);
    return finish_output(EXIT_SUCCESS);
}
