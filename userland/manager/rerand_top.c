/* `rerand top`: what moves, the youngest layout first. */
#include "userland/common/screen.h"
#include "userland/manager/rerand.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_DELAY_MS 500
#define AGE_TEXT_SIZE    24

static void print_json(const struct layouts *layouts)
{
    putchar('[');
    for (size_t i = 0; i < layouts->count; i++) {
        const struct layout *layout = &layouts->each[i];
        begin_json_object(i, layout->name);
        printf(", \"pid\": %d, \"state\": \"%s\", \"generation\": %lu, \"age_us\": %lu, "
               "\"last_pause_us\": %lu, \"worst_age_us\": ",
               layout->pid, layout->state, layout->generation, layout->age_ns / NS_PER_US,
               layout->last_pause_ns / NS_PER_US);
        if (layout->worst_age_ns == RM_AGE_UNBOUNDED) {
            fputs("null}", stdout);
        } else {
            printf("%lu}", layout->worst_age_ns / NS_PER_US);
        }
    }
    puts("\n]");
}

static void print_row(const struct layout *layout)
{
    char pid[AGE_TEXT_SIZE] = "-";
    char worst[AGE_TEXT_SIZE] = "no limit";

    if (layout->pid != 0) {
        snprintf(pid, sizeof pid, "%d", layout->pid);
    }
    if (layout->worst_age_ns != RM_AGE_UNBOUNDED) {
        snprintf(worst, sizeof worst, "%lu ms", layout->worst_age_ns / NS_PER_MS);
    }
    printf("%-15.15s %6s %-10s %8lu %8lu ms %11s %7lu us\n", layout->name, pid, layout->state,
           layout->generation, layout->age_ns / NS_PER_MS, worst,
           layout->last_pause_ns / NS_PER_US);
}

static int by_age(const void *left, const void *right)
{
    const struct layout *first = left;
    const struct layout *second = right;

    return (first->age_ns > second->age_ns) - (first->age_ns < second->age_ns);
}

static void draw(const struct screen *screen)
{
    struct layouts layouts = layouts_take();
    uint64_t moves = 0;

    for (size_t i = 0; i < layouts.count; i++) {
        moves += layouts.each[i].generation;
    }
    printf("up %lu s, %zu layouts, %lu moves\n", kernel_clock() / NS_PER_SECOND, layouts.count,
           moves);
    puts("NAME               PID STATE         MOVES         AGE   WORST AGE      PAUSE");
    qsort(layouts.each, layouts.count, sizeof *layouts.each, by_age);
    size_t count = screen_rows_that_fit(screen, layouts.count);
    for (size_t i = 0; i < count; i++) {
        print_row(&layouts.each[i]);
    }
    free(layouts.each);
}

void show_top(char **arguments)
{
    struct screen screen = {.delay_ms = DEFAULT_DELAY_MS};
    int count = 0;

    if (take_flag(arguments, "--json")) {
        expect_end(arguments + 1);
        struct layouts layouts = layouts_take();
        print_json(&layouts);
        free(layouts.each);
        return;
    }
    while (arguments[count] != NULL) {
        count++;
    }
    screen_parse(&screen, count, arguments);
    screen_repeat(&screen, draw);
}
