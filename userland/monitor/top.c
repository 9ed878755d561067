/* The processes by their share of the CPU, again and again. */
#include "userland/monitor/listing.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#define DEFAULT_DELAY_MS 2000
#define FIRST_DELAY_MS   300
#define SECOND_MS        1000
#define LARGEST_NUMBER   1e6
#define HEADING_ROWS     3 /* with the cursor's */
#define PERCENT          100
#define CLEAR_SCREEN     "\033[H\033[J"

static const char usage[] =
    "usage: top [-b] [-n COUNT] [-d SECONDS]\n"
    "Shows the processes by their share of the CPU every 2 s, or as -d says, until q is pressed\n"
    "or COUNT times. With -b, or without a terminal, it prints one whole table after another.\n"
    "The columns are those of ps. What the shares leave over is idle time, and the servers'.\n";

struct options {
    bool is_batch;
    long rounds; /* zero: no end */
    int delay_ms;
};

struct row {
    const struct pm_listing *listing;
    uint64_t used_ns;
};

static volatile sig_atomic_t should_quit;

static double number(int option, const char *text, double least)
{
    char *end = NULL;
    double value = strtod(text, &end);
    if (*end != '\0' || !(value >= least && value <= LARGEST_NUMBER)) {
        fail(STATUS_USAGE, "-%c %s: not a number from %g to %g", option, text, least,
             LARGEST_NUMBER);
    }
    return value;
}

static struct options parse(int count, char **arguments)
{
    struct options options = {
        .is_batch = !isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO),
        .delay_ms = DEFAULT_DELAY_MS,
    };
    offer_help(arguments + 1, usage);
    for (int option; (option = getopt(count, arguments, ":bn:d:")) != -1;) {
        if (option == 'b') {
            options.is_batch = true;
        } else if (option == 'n') {
            options.rounds = (long)number(option, optarg, 1);
        } else if (option == 'd') {
            options.delay_ms = (int)(number(option, optarg, 0.01) * SECOND_MS);
        } else if (option == ':') {
            fail(STATUS_USAGE, "-%c needs a value", optopt);
        } else if (optopt == '-' && optind < count) {
            expect_end(arguments + optind); /* a long option, at whose start getopt stopped */
        } else {
            fail(STATUS_USAGE, "unknown option '-%c': see --help", optopt);
        }
    }
    expect_end(arguments + optind);
    return options;
}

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

static size_t rows_that_fit(size_t count)
{
    struct winsize window;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) != 0 || window.ws_row <= HEADING_ROWS) {
        return count;
    }
    size_t room = window.ws_row - HEADING_ROWS;
    return count < room ? count : room;
}

static void show(const struct listings *before, const struct listings *now, bool is_batch)
{
    struct system_info info = {0};
    kernel_system_info(&info);
    printf("%sup %lu s, %zu processes, %lu of %lu KiB used\n", is_batch ? "" : CLEAR_SCREEN,
           now->taken_ns / SECOND_NS, now->count,
           (info.total_frames - info.free_frames) * PAGE_BYTES / KIBIBYTE,
           info.total_frames * PAGE_BYTES / KIBIBYTE);
    puts(LISTING_HEADING " %CPU COMMAND");
    struct row *rows = rank(before, now);
    size_t count = is_batch ? now->count : rows_that_fit(now->count);
    for (size_t index = 0; index < count; index++) {
        uint64_t share = rows[index].used_ns * PERCENT / (now->taken_ns - before->taken_ns);
        listing_print(rows[index].listing);
        printf(" %4lu %.14s\n", share < PERCENT ? share : PERCENT, rows[index].listing->name);
    }
    free(rows);
}

static void quit(int signal)
{
    (void)signal;
    should_quit = true;
}

/* Any key but q shows the next table at once. */
static void pause_for(int delay_ms, bool is_batch)
{
    struct pollfd keyboard = {.fd = is_batch ? -1 : STDIN_FILENO, .events = POLLIN};
    char key = 0;
    if (poll(&keyboard, 1, delay_ms) > 0 && (read(STDIN_FILENO, &key, 1) != 1 || key == 'q')) {
        should_quit = true;
    }
}

static void repeat(const struct options *options)
{
    struct listings before = listings_take();
    for (long round = 0; options->rounds == 0 || round < options->rounds; round++) {
        bool is_hurried = round == 0 && options->delay_ms > FIRST_DELAY_MS;
        pause_for(is_hurried ? FIRST_DELAY_MS : options->delay_ms, options->is_batch);
        if (should_quit) {
            break;
        }
        struct listings now = listings_take();
        show(&before, &now, options->is_batch);
        free(before.each);
        before = now;
        if (fflush(stdout) != 0) {
            break;
        }
    }
    free(before.each);
}

int main(int count, char **arguments)
{
    struct options options = parse(count, arguments);
    struct termios saved;
    bool takes_keys = !options.is_batch && tcgetattr(STDIN_FILENO, &saved) == 0;
    if (takes_keys) {
        struct termios keys = saved;
        keys.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
        keys.c_cc[VMIN] = 1;
        keys.c_cc[VSUSP] = 0; /* the shell would be left with these settings */
        signal(SIGINT, quit);
        signal(SIGQUIT, quit);
        signal(SIGTERM, quit);
        tcsetattr(STDIN_FILENO, TCSANOW, &keys);
    }
    repeat(&options);
    if (takes_keys) {
        tcsetattr(STDIN_FILENO, TCSANOW, &saved);
    }
    return finish_output(EXIT_SUCCESS);
}
