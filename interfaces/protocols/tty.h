/*
 * What vfs asks of tty. Like a character device, tty never holds a call: it answers -EAGAIN. Only
 * vfs's requests change a pseudo-terminal, and each reply says what it is ready for now. The
 * console also changes by itself, so after -EAGAIN or a poll, tty owes vfs one notification about
 * it.
 */
#ifndef INTERFACES_PROTOCOLS_TTY_H
#define INTERFACES_PROTOCOLS_TTY_H

#include <riffle/protocol.h>
#include <termios.h>

/* Terminals are numbered: first the pseudo-terminals, and then the console. */
#define TTY_PSEUDO_TERMINALS 1024
#define TTY_CONSOLE          TTY_PSEUDO_TERMINALS

/* A result: tty has crashed since that terminal's TTY_OPEN, and needs another. */
#define TTY_UNKNOWN (-4100)

/* A result: the request may raise a signal, and pm has no room for one yet. Nothing has changed. */
#define TTY_MUST_PAUSE (-4101)

/* Programs use the slave. The master stands where the console has its keyboard and screen. */
enum tty_side {
    TTY_SLAVE,
    TTY_MASTER,
    TTY_SIDES,
};

struct tty_end {
    uint32_t terminal;
    uint32_t side;
};
DECLARE_PAYLOAD(struct tty_end, 8);

struct tty_users {
    uint32_t terminal;
    uint32_t payer;  /* the user whose share of memory its queues come from */
    int32_t session; /* this group of this session gets its signals. Zeros: nobody */
    int32_t process_group;
};
DECLARE_PAYLOAD(struct tty_users, 16);

struct tty_read {
    struct tty_end end;
    uint64_t started_ns;     /* when the reader first asked, for VTIME */
    uint64_t is_nonblocking; /* the reader won't ask again, so give it whatever there is */
};
DECLARE_PAYLOAD(struct tty_read, 24);

struct tty_control {
    struct tty_end end;
    uint64_t request; /* from <sys/ioctl.h> */
    int64_t value;
};
DECLARE_PAYLOAD(struct tty_control, 24);

/* It comes with an error too. */
struct tty_status {
    uint32_t events[TTY_SIDES]; /* poll's */
    uint64_t deadline_ns;       /* when a read that got -EAGAIN should ask again, or zero */
};
DECLARE_PAYLOAD(struct tty_status, 16);

/* All that programs have set. vfs keeps a copy, in case tty crashes. */
struct tty_modes {
    struct termios settings;
    struct winsize window;
    uint32_t sends_packets; /* TIOCPKT */
};

/* clang-format off */
#define TTY_REQUESTS(ROW)                                                                          \
    ROW(TTY_OPEN, tty_open, FROM(VFS), TAKES(tty_users), GIVES(tty_status), READS(modes), NONE,    \
        "Makes a terminal, unless `tty` knows it. Without a `struct tty_modes`, it gets the "      \
        "usual ones.")                                                                             \
    ROW(TTY_CLOSE, tty_close, FROM(VFS), TAKES(tty_end), NONE, NONE, NONE,                         \
        "Discards a pseudo-terminal.")                                                             \
    ROW(TTY_SET_FOREGROUND, tty_set_foreground, FROM(VFS), TAKES(tty_users), GIVES(tty_status),    \
        NONE, NONE,                                                                                \
        "Says who gets the terminal's signals.")                                                   \
    ROW(TTY_READ, tty_read, FROM(VFS), TAKES(tty_read), GIVES(tty_status), FILLS(bytes), NONE,     \
        "Returns how many bytes, zero at the end of the input, or -EAGAIN.")                       \
    ROW(TTY_WRITE, tty_write, FROM(VFS), TAKES(tty_end), GIVES(tty_status), READS(bytes), NONE,    \
        "Returns how many bytes, which may be only some, or -EAGAIN.")                             \
    ROW(TTY_POLL, tty_poll, FROM(VFS), TAKES(tty_end), GIVES(tty_status), NONE, NONE,              \
        "Only replies.")                                                                           \
    ROW(TTY_CONTROL, tty_control, FROM(VFS), TAKES(tty_control), GIVES(tty_status),                \
        CHANGES(argument), FILLS(modes),                                                           \
        "An `ioctl`, with its argument in the buffer or in `value`. If it succeeds, writes the "   \
        "`struct tty_modes`, if there is room for them.")                                          \
    ROW(TTY_DRAIN, tty_drain, FROM(VFS), NONE, NONE, NONE, NONE,                                   \
        "Returns zero once the console's output has left the machine, and -EAGAIN until then.")
/* clang-format on */
DECLARE_PROTOCOL(TTY, tty);

#endif
