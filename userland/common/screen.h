/* What the live views share: their options, and a table that is drawn again and again. */
#ifndef USERLAND_COMMON_SCREEN_H
#define USERLAND_COMMON_SCREEN_H

#include <stdbool.h>
#include <stddef.h>

struct screen {
    bool is_batch; /* one whole table follows another */
    long rounds;   /* zero: no end */
    int delay_ms;
    int first_delay_ms; /* at most */
};

/* Takes -b, -n COUNT and -d SECONDS, from after the first argument. Fails on anything else. */
void screen_parse(struct screen *screen, int count, char **arguments);

/* Has `draw` print a table after each delay, until q is pressed or the rounds are over. */
void screen_repeat(const struct screen *screen, void (*draw)(const struct screen *screen));

/* How many of so many rows to print, below two lines of heading. */
size_t screen_rows_that_fit(const struct screen *screen, size_t count);

#endif
