/* The console's VT100 and its keyboard map. */
#include "drivers/console/keyboard.h"
#include "drivers/console/screen.h"
#include "test/check.h"

#include <riffle/random.h>

static struct screen screen;

static void send(const char *text)
{
    for (; *text != '\0'; text++) {
        screen_receive(&screen, (uint8_t)*text);
    }
}

/* What a fresh screen shows after `text`: its rows without trailing blanks, joined by `|`. */
static const char *shown(const char *text)
{
    static char rows[SCREEN_ROWS * (SCREEN_COLUMNS + 1) + 1];
    screen_reset(&screen);
    send(text);
    size_t length = 0;
    for (int row = 0; row < SCREEN_ROWS; row++) {
        for (int column = 0; column < SCREEN_COLUMNS; column++) {
            rows[length++] = (char)screen.cells[row][column];
        }
        while (length > 0 && rows[length - 1] == ' ') {
            length--;
        }
        rows[length++] = '|';
    }
    while (length > 0 && rows[length - 1] == '|') {
        length--;
    }
    rows[length] = '\0';
    return rows;
}

TEST(text_and_controls)
{
    CHECK_STRING(shown("one\r\ntwo\b\bX\ta\n!"), "one|tXo     a|         !");
    CHECK_STRING(shown("caf\xc3\xa9s\033[?1049h\033(B\033[6n."), "caf\xfes.");
}

TEST(the_last_column_wraps_only_for_another_character)
{
    CHECK_STRING(shown("\033[80Gx\r\ny") + SCREEN_COLUMNS - 1, "x|y");
    CHECK_STRING(shown("\033[80Gxy") + SCREEN_COLUMNS - 1, "x|y");
}

TEST(moving_and_erasing)
{
    CHECK_STRING(shown("abcd\r\nefgh\r\nijkl\033[2;3H\033[J"), "abcd|ef");
    CHECK_STRING(shown("abcd\r\nefgh\r\nijkl\033[2;3H\033[1J"), "|   h|ijkl");
    CHECK_STRING(shown("abcd\033[3D\033[2P"), "ad");
    CHECK_STRING(shown("abcd\033[3D\033[2@\0337\033[Bx\0338y"), "ay bcd| x");
}

TEST(scrolling)
{
    CHECK_STRING(shown("a\r\nb\033[999H\n"), "b");
    CHECK_STRING(shown("a\033M"), "|a");
    CHECK_STRING(shown("a\r\nb\r\nc\r\nd\033[2;3r\033[3H\n"), "a|c||d");
    CHECK_STRING(shown("a\r\nb\r\nc\033[2H\033[2L"), "a|||b|c");
    CHECK_STRING(shown("a\r\nb\r\nc\033[H\033[M"), "b|c");
}

TEST(colours)
{
    shown("\033[1;34ma\033[0;7mb\033[m\033[38;5;1mc");
    CHECK_EQUAL(screen.cells[0][0], 0x0900 | 'a');
    CHECK_EQUAL(screen.cells[0][1], 0x7000 | 'b');
    CHECK_EQUAL(screen.cells[0][2], 0x0700 | 'c');
}

TEST(no_output_takes_the_pen_off_the_screen_or_goes_undrawn)
{
    static const char *const pieces[] = {"\033[", "\033[", "\033",  ";", "1",
                                         "24",    "79",    "99999", "\n"};
    static const char finals[] = "ABCDGHJKLMPX@mr78\t\b";
    struct random random;
    random_seed(&random, (const uint8_t[RANDOM_SEED_SIZE]){1});
    screen_reset(&screen);
    for (int round = 0; round < 100000; round++) {
        struct screen before = screen;
        screen.changed_rows = 0;
        send(pieces[random_below(&random, sizeof pieces / sizeof *pieces)]);
        if (random_below(&random, 3) == 0) {
            screen_receive(&screen, (uint8_t)finals[random_below(&random, sizeof finals)]);
        }
        CHECK(screen.pen.row >= 0 && screen.pen.row < SCREEN_ROWS);
        CHECK(screen.pen.column >= 0 && screen.pen.column < SCREEN_COLUMNS);
        for (int row = 0; row < SCREEN_ROWS; row++) {
            CHECK((screen.changed_rows >> row & 1) ||
                  memcmp(before.cells[row], screen.cells[row], sizeof screen.cells[row]) == 0);
        }
    }
}

static const char *typed(const char *codes)
{
    static char text[64];
    struct keyboard keyboard = {0};
    size_t length = 0;
    for (; *codes != '\0'; codes++) {
        length += keyboard_receive(&keyboard, (uint8_t)*codes, text + length);
    }
    text[length] = '\0';
    return text;
}

TEST(keys)
{
    CHECK_STRING(typed("\x1e\x9e\x02\x82\x39\x1c\x0e\x01\x2b\x35"), "a1 \r\177\033\\/");
    CHECK_STRING(typed("\x2a\x1e\x02\x36\xaa\x28\xb6\x1e"), "A!\"a");
    CHECK_STRING(typed("\x3a\xba\x1e\x02\x2a\x1e"), "A1a");
    CHECK_STRING(typed("\x1d\x2e\x9d\xe0\x1d\x2c\xe0\x9d\x38\x30"), "\003\032\033b");
    CHECK_STRING(typed("\xe0\x48\xe0\xc8\x48\xe0\x53\x3b\xe0\x5b"), "\033[A8\033[3~");
}
