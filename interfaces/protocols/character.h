/*
 * The protocol of character devices. A device never holds a call: it does what it can at once, or
 * answers -EAGAIN. After -EAGAIN, or a poll, it owes its client one notification when its readiness
 * next changes. The client keeps the waiting records and asks again, so a spare notification is
 * harmless. A device has one client, which it names ENDPOINT_CLIENT: tty for the terminal's two
 * drivers, and vfs for the others.
 */
#ifndef INTERFACES_PROTOCOLS_CHARACTER_H
#define INTERFACES_PROTOCOLS_CHARACTER_H

#include <riffle/protocol.h>

enum character_readiness {
    CHARACTER_READABLE = 1 << 0,
    CHARACTER_WRITABLE = 1 << 1,
};

/* Only a terminal needs this, for VMIN and VTIME. */
struct character_read {
    uint64_t started_ns;     /* when the reader first asked */
    uint64_t is_nonblocking; /* the reader won't ask again, so give it whatever there is */
};
DECLARE_PAYLOAD(struct character_read, 16);

struct character_control {
    uint64_t request; /* from <sys/ioctl.h> */
    int64_t value;
};
DECLARE_PAYLOAD(struct character_control, 16);

/* clang-format off */
#define CHARACTER_REQUESTS(ROW)                                                                    \
    ROW(CHARACTER_OPEN, character_open, FROM(CLIENT), NONE, NONE, NONE, NONE,                      \
        "For a stream that must lose no byte. Until this comes, such a driver that has just "      \
        "started answers reads and writes with -ECONNRESET, since its predecessor may have held "  \
        "some.")                                                                                   \
    ROW(CHARACTER_READ, character_read, FROM(CLIENT), TAKES(character_read), NONE, FILLS(bytes),   \
        NONE,                                                                                      \
        "Returns how many bytes, zero at the end of the input, or -EAGAIN.")                       \
    ROW(CHARACTER_WRITE, character_write, FROM(CLIENT), NONE, NONE, READS(bytes), NONE,            \
        "Returns how many bytes, which may be only some, or -EAGAIN.")                             \
    ROW(CHARACTER_POLL, character_poll, FROM(CLIENT), NONE, NONE, NONE, NONE,                      \
        "Returns `enum character_readiness`.")                                                     \
    ROW(CHARACTER_CONTROL, character_control, FROM(CLIENT), TAKES(character_control), NONE,        \
        CHANGES(argument), NONE,                                                                   \
        "An `ioctl`, with its argument in the buffer or in `value`. -ENOTTY if it is unknown.")    \
    ROW(CHARACTER_DRAIN, character_drain, FROM(CLIENT), NONE, NONE, NONE, NONE,                    \
        "Returns zero once everything written has left the machine, and -EAGAIN until then.")
/* clang-format on */
DECLARE_PROTOCOL(CHARACTER, character);

#endif
