#include "userland/common/screen.h"
#include "userland/common/manager.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#define SECOND_MS      1000
#define LARGEST_NUMBER 1e6
#define HEADING_ROWS   3 /* with the cursor's */
#define CLEAR_SCREEN   "\033[H\033[J"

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

void screen_parse(struct screen *screen, int count, char **arguments)
{
    screen->is_batch = !isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO);
    for (int option; (option = getopt(count, arguments, ":bn:d:")) != -1;) {
        if (option == 'b') {
            screen->is_batch = true;
        } else if (option == 'n') {
            screen->rounds = (long)number(option, optarg, 1);
        } else if (option == 'd') {
            screen->delay_ms = (int)(number(option, optarg, 0.01) * SECOND_MS);
        } else if (option == ':') {
            fail(STATUS_USAGE, "-%c needs a value", optopt);
        } else if (optopt == '-' && optind < count) {
            expect_end(arguments + optind); /* a long option, at whose start getopt stopped */
        } else {
            fail(STATUS_USAGE, "unknown option '-%c': see --help", optopt);
        }
    }
    expect_end(arguments + optind);
}

size_t screen_rows_that_fit(const struct screen *screen, size_t count)
{
    struct winsize window;
    if (screen->is_batch || ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) != 0 ||
        window.ws_row <= HEADING_ROWS) {
        return count;
    }
    size_t room = window.ws_row - HEADING_ROWS;
    return count < room ? count : room;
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

static void draw_rounds(const struct screen *screen, void (*draw)(const struct screen *screen))
{
    for (long round = 0; screen->rounds == 0 || round < screen->rounds; round++) {
        bool is_hurried = round == 0 && screen->delay_ms > screen->first_delay_ms;
        pause_for(is_hurried ? screen->first_delay_ms : screen->delay_ms, screen->is_batch);
        if (should_quit) {
            break;
        }
        fputs(screen->is_batch ? "" : CLEAR_SCREEN, stdout);
        draw(screen);
        if (fflush(stdout) != 0) {
            break;
        }
    }
}

void screen_repeat(const struct screen *screen, void (*draw)(const struct screen *screen))
{
    struct termios saved;
    bool takes_keys = !screen->is_batch && tcgetattr(STDIN_FILENO, &saved) == 0;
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
    draw_rounds(screen, draw);
    if (takes_keys) {
        tcsetattr(STDIN_FILENO, TCSANOW, &saved);
    }
}
