/* A VT100 that draws into an array of VGA text cells. It touches no hardware. */
#ifndef DRIVERS_CONSOLE_SCREEN_H
#define DRIVERS_CONSOLE_SCREEN_H

#include <stdbool.h>
#include <stdint.h>

#define SCREEN_ROWS       24 /* as on the serial line, which shows the same terminal */
#define SCREEN_COLUMNS    80
#define SCREEN_PARAMETERS 8

enum screen_state {
    IN_TEXT,
    AFTER_ESCAPE,
    IN_SEQUENCE,      /* after ESC [ */
    BEFORE_LAST_BYTE, /* of an escape that does nothing here */
};

struct pen {
    int row;
    int column;
    uint8_t foreground;
    uint8_t background;
    bool is_bold;
    bool is_reversed;
};

struct screen {
    uint16_t cells[SCREEN_ROWS][SCREEN_COLUMNS]; /* a character, and above it its colours */
    uint32_t changed_rows;                       /* a bit each; whoever draws them clears it */
    struct pen pen;
    struct pen saved_pen;
    bool hides_cursor;
    bool must_wrap; /* the last column is filled, so the next character starts a line */
    int top;        /* the first and last rows that scroll */
    int bottom;

    enum screen_state state;
    bool is_private;
    int last_parameter;
    int parameters[SCREEN_PARAMETERS];
};

void screen_reset(struct screen *screen);
void screen_receive(struct screen *screen, uint8_t byte);

#endif
