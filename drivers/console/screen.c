/*
 * The control functions of ECMA-48 that shells, pagers and editors use. Others are read and
 * ignored. Whatever arrives, the pen stays on the screen, and nothing is ever sent back.
 */
#include "drivers/console/screen.h"

#include <string.h>

#define ESCAPE            0x1b
#define CANCEL            0x18
#define DELETE            0x7f
#define FIRST_LEAD_BYTE   0xc0 /* of UTF-8 */
#define UNKNOWN_GLYPH     0xfe /* a square, for any character beyond ASCII */
#define TAB_WIDTH         8
#define LARGEST_PARAMETER 9999
#define MODE_CURSOR       25

#define GREY             7
#define BRIGHT           8
#define FOREGROUND_SHIFT 8
#define BACKGROUND_SHIFT 12

enum rendition {
    PLAIN = 0,
    BOLD = 1,
    REVERSED = 7,
    NOT_BOLD = 22,
    NOT_REVERSED = 27,
    FOREGROUND = 30,
    INDEXED_FOREGROUND = 38,
    DEFAULT_FOREGROUND = 39,
    BACKGROUND = 40,
    INDEXED_BACKGROUND = 48,
    DEFAULT_BACKGROUND = 49,
};

/* ECMA-48 counts red first, and VGA blue. */
static const uint8_t vga_colours[] = {0, 4, 2, 6, 1, 5, 3, 7};

static int clamp(int value, int least, int most)
{
    if (value < least) {
        return least;
    }
    return value > most ? most : value;
}

static uint16_t cell(uint8_t glyph, unsigned foreground, unsigned background)
{
    return (uint16_t)(glyph | foreground << FOREGROUND_SHIFT | background << BACKGROUND_SHIFT);
}

static void erase(struct screen *screen, int row, int first, int end)
{
    for (int column = first; column < end; column++) {
        screen->cells[row][column] = cell(' ', GREY, screen->pen.background);
    }
    screen->changed_rows |= 1U << row;
}

static void erase_rows(struct screen *screen, int first, int end)
{
    for (int row = first; row < end; row++) {
        erase(screen, row, 0, SCREEN_COLUMNS);
    }
}

void screen_reset(struct screen *screen)
{
    memset(screen, 0, sizeof *screen);
    screen->pen.foreground = GREY;
    screen->saved_pen = screen->pen;
    screen->bottom = SCREEN_ROWS - 1;
    erase_rows(screen, 0, SCREEN_ROWS);
}

static void move_to(struct screen *screen, int row, int column)
{
    screen->pen.row = clamp(row, 0, SCREEN_ROWS - 1);
    screen->pen.column = clamp(column, 0, SCREEN_COLUMNS - 1);
    screen->must_wrap = false;
}

/* Moves the rows from `top` to the scrolling region's end up, or down if `distance` is negative. */
static void scroll(struct screen *screen, int top, int distance)
{
    if (top < screen->top || top > screen->bottom) {
        return;
    }
    int end = screen->bottom + 1;
    int count = clamp(distance < 0 ? -distance : distance, 0, end - top);
    size_t size = (size_t)(end - top - count) * sizeof screen->cells[0];
    if (distance > 0) {
        memmove(screen->cells + top, screen->cells + top + count, size);
        erase_rows(screen, end - count, end);
    } else {
        memmove(screen->cells + top + count, screen->cells + top, size);
        erase_rows(screen, top, top + count);
    }
    screen->changed_rows |= (1U << end) - (1U << top);
}

/* One row down or up, scrolling at the region's edge. */
static void feed(struct screen *screen, int direction)
{
    if (screen->pen.row == (direction > 0 ? screen->bottom : screen->top)) {
        scroll(screen, screen->top, direction);
        direction = 0;
    }
    move_to(screen, screen->pen.row + direction, screen->pen.column);
}

static void print(struct screen *screen, uint8_t glyph)
{
    struct pen *pen = &screen->pen;
    if (screen->must_wrap) {
        pen->column = 0;
        feed(screen, 1);
    }
    unsigned ink = pen->is_reversed ? pen->background : pen->foreground;
    unsigned paper = pen->is_reversed ? pen->foreground : pen->background;
    screen->cells[pen->row][pen->column] = cell(glyph, ink | (pen->is_bold ? BRIGHT : 0), paper);
    screen->changed_rows |= 1U << pen->row;
    screen->must_wrap = pen->column == SCREEN_COLUMNS - 1;
    pen->column += !screen->must_wrap;
}

static void run_control(struct screen *screen, uint8_t byte)
{
    const struct pen *pen = &screen->pen;
    if (byte == '\r') {
        move_to(screen, pen->row, 0);
    } else if (byte == '\n' || byte == '\v' || byte == '\f') {
        feed(screen, 1);
    } else if (byte == '\b') {
        move_to(screen, pen->row, pen->column - 1);
    } else if (byte == '\t') {
        move_to(screen, pen->row, (pen->column / TAB_WIDTH + 1) * TAB_WIDTH);
    } else if (byte == ESCAPE || byte == CANCEL) {
        screen->state = byte == ESCAPE ? AFTER_ESCAPE : IN_TEXT;
    }
}

static void run_escape(struct screen *screen, uint8_t byte)
{
    screen->state = IN_TEXT;
    if (byte == '[') {
        screen->state = IN_SEQUENCE;
        screen->is_private = false;
        screen->last_parameter = 0;
        memset(screen->parameters, 0, sizeof screen->parameters);
    } else if (byte < '0') {
        screen->state = BEFORE_LAST_BYTE;
    } else if (byte == 'D' || byte == 'M') {
        feed(screen, byte == 'D' ? 1 : -1);
    } else if (byte == '7') {
        screen->saved_pen = screen->pen;
    } else if (byte == '8') {
        screen->pen = screen->saved_pen;
        screen->must_wrap = false;
    } else if (byte == 'c') {
        screen_reset(screen);
    }
}

static void set_rendition(struct pen *pen, int code)
{
    if (code == PLAIN) {
        *pen = (struct pen){.row = pen->row, .column = pen->column, .foreground = GREY};
    } else if (code == BOLD || code == NOT_BOLD) {
        pen->is_bold = code == BOLD;
    } else if (code == REVERSED || code == NOT_REVERSED) {
        pen->is_reversed = code == REVERSED;
    } else if (code >= FOREGROUND && code <= DEFAULT_FOREGROUND) {
        pen->foreground = code < INDEXED_FOREGROUND ? vga_colours[code - FOREGROUND] : GREY;
    } else if (code >= BACKGROUND && code <= DEFAULT_BACKGROUND) {
        pen->background = code < INDEXED_BACKGROUND ? vga_colours[code - BACKGROUND] : 0;
    }
}

static void set_renditions(struct screen *screen)
{
    for (int index = 0; index <= screen->last_parameter; index++) {
        int code = screen->parameters[index];
        set_rendition(&screen->pen, code);
        if (code == INDEXED_FOREGROUND || code == INDEXED_BACKGROUND) {
            break; /* what follows names a colour that VGA lacks */
        }
    }
}

/* `part` is 0 for what lies from the pen on, 1 for what lies up to it, and 2 for both. */
static void erase_around_pen(struct screen *screen, int part, bool has_other_rows)
{
    const struct pen *pen = &screen->pen;
    erase(screen, pen->row, part == 0 ? pen->column : 0,
          part == 1 ? pen->column + 1 : SCREEN_COLUMNS);
    if (has_other_rows && part != 0) {
        erase_rows(screen, 0, pen->row);
    }
    if (has_other_rows && part != 1) {
        erase_rows(screen, pen->row + 1, SCREEN_ROWS);
    }
}

static void edit_row(struct screen *screen, uint8_t function, int wanted)
{
    int row = screen->pen.row;
    int column = screen->pen.column;
    int count = clamp(wanted, 1, SCREEN_COLUMNS - column);
    uint16_t *here = &screen->cells[row][column];
    size_t size = (size_t)(SCREEN_COLUMNS - column - count) * sizeof *here;
    if (function == 'P') {
        memmove(here, here + count, size);
        column = SCREEN_COLUMNS - count;
    } else if (function == '@') {
        memmove(here + count, here, size);
    }
    erase(screen, row, column, column + count);
}

static void set_region(struct screen *screen, int first, int last)
{
    last = last == 0 ? SCREEN_ROWS : last;
    if (first < last && last <= SCREEN_ROWS) {
        screen->top = first - 1;
        screen->bottom = last - 1;
        move_to(screen, 0, 0);
    }
}

static void run_sequence(struct screen *screen, uint8_t function)
{
    const struct pen *pen = &screen->pen;
    int count = screen->parameters[0] == 0 ? 1 : screen->parameters[0];
    switch (function) {
    case 'A':
    case 'B':
        move_to(screen, pen->row + (function == 'A' ? -count : count), pen->column);
        break;
    case 'C':
    case 'D':
        move_to(screen, pen->row, pen->column + (function == 'C' ? count : -count));
        break;
    case 'G':
        move_to(screen, pen->row, count - 1);
        break;
    case 'H':
    case 'f':
        move_to(screen, count - 1, screen->parameters[1] - 1);
        break;
    case 'J':
    case 'K':
        erase_around_pen(screen, screen->parameters[0], function == 'J');
        break;
    case 'L':
    case 'M':
        scroll(screen, pen->row, function == 'M' ? count : -count);
        break;
    case '@':
    case 'P':
    case 'X':
        edit_row(screen, function, count);
        break;
    case 'm':
        set_renditions(screen);
        break;
    case 'r':
        set_region(screen, count, screen->parameters[1]);
        break;
    default:
        break;
    }
}

static void continue_sequence(struct screen *screen, uint8_t byte)
{
    int *parameter = &screen->parameters[screen->last_parameter];
    if (byte >= '0' && byte <= '9') {
        *parameter = clamp(*parameter * 10 + (byte - '0'), 0, LARGEST_PARAMETER);
    } else if (byte == ';') {
        screen->last_parameter = clamp(screen->last_parameter + 1, 0, SCREEN_PARAMETERS - 1);
    } else if (byte < '@') {
        screen->is_private = true;
    } else {
        screen->state = IN_TEXT;
        if (!screen->is_private) {
            run_sequence(screen, byte);
        } else if (*parameter == MODE_CURSOR && (byte == 'h' || byte == 'l')) {
            screen->hides_cursor = byte == 'l';
        }
    }
}

void screen_receive(struct screen *screen, uint8_t byte)
{
    if (byte < ' ') {
        run_control(screen, byte);
    } else if (screen->state == AFTER_ESCAPE) {
        run_escape(screen, byte);
    } else if (screen->state == IN_SEQUENCE) {
        continue_sequence(screen, byte);
    } else if (screen->state == BEFORE_LAST_BYTE) {
        screen->state = IN_TEXT;
    } else if (byte < DELETE || byte >= FIRST_LEAD_BYTE) {
        print(screen, byte < DELETE ? byte : UNKNOWN_GLYPH);
    }
}
