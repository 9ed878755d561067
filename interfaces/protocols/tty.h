/* What vfs asks of tty beyond the requests of any character device. */
#ifndef INTERFACES_PROTOCOLS_TTY_H
#define INTERFACES_PROTOCOLS_TTY_H

#include "interfaces/protocols/character.h"

enum tty_request {
    TTY_SET_FOREGROUND = CHARACTER_OPEN + 1, /* tty_foreground */
    TTY_STOPS_WRITERS,                       /* Returns whether TOSTOP is set */
    TTY_SAVE,    /* Fills buffer 0 with the struct termios, and buffer 1 with the struct winsize */
    TTY_RESTORE, /* tty_foreground; those two buffers, unless nothing was saved */
};

/*
 * tty sends this to vfs when it starts, since it may have crashed and forgotten its state. Until
 * TTY_RESTORE comes it takes no input, so it can't echo a password or miss a Ctrl-C.
 */
#define TTY_STARTED 1

/* Who gets the terminal's signals. Zeros: nobody. */
struct tty_foreground {
    int32_t session;
    int32_t process_group;
};
DECLARE_PAYLOAD(struct tty_foreground, 8);

#endif
