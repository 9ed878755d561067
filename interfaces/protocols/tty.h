/* What vfs asks of tty beyond the requests of any character device. */
#ifndef INTERFACES_PROTOCOLS_TTY_H
#define INTERFACES_PROTOCOLS_TTY_H

#include "interfaces/protocols/character.h"

/* Who gets the terminal's signals. Zeros: nobody. */
struct tty_foreground {
    int32_t session;
    int32_t process_group;
};
DECLARE_PAYLOAD(struct tty_foreground, 8);

/* clang-format off */
#define TTY_REQUESTS(ROW)                                                                          \
    ROW(TTY_SET_FOREGROUND, tty_set_foreground, FROM(VFS), TAKES(tty_foreground), NONE, NONE,      \
        NONE,                                                                                      \
        "Says who gets the terminal's signals.")                                                   \
    ROW(TTY_STOPS_WRITERS, tty_stops_writers, FROM(VFS), NONE, NONE, NONE, NONE,                   \
        "Returns whether TOSTOP is set.")                                                          \
    ROW(TTY_SAVE, tty_save, FROM(VFS), NONE, NONE, FILLS(settings), FILLS(window),                 \
        "Writes the `struct termios` and the `struct winsize`.")                                   \
    ROW(TTY_RESTORE, tty_restore, FROM(VFS), TAKES(tty_foreground), NONE, READS(settings),         \
        READS(window),                                                                             \
        "Gives a new `tty` its state. The buffers are absent if nothing was saved.")
/* clang-format on */
DECLARE_PROTOCOL_FROM(TTY, tty, CHARACTER_REQUEST_END);

#endif
