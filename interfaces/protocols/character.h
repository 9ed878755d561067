/*
 * The protocol of character devices. A device never holds a call: it does what it can at once, or
 * answers -EAGAIN. After -EAGAIN, or a poll, it owes its client one notification when its readiness
 * next changes. The client keeps the waiting records and asks again, so a spare notification is
 * harmless. A device has one client, which it names ENDPOINT_CLIENT: tty for the console's two
 * drivers, and vfs for the other.
 */
#ifndef INTERFACES_PROTOCOLS_CHARACTER_H
#define INTERFACES_PROTOCOLS_CHARACTER_H

#include <riffle/protocol.h>

enum character_readiness {
    CHARACTER_READABLE = 1 << 0,
    CHARACTER_WRITABLE = 1 << 1,
};

/* clang-format off */
#define CHARACTER_REQUESTS(ROW)                                                                    \
    ROW(CHARACTER_OPEN, character_open, FROM(CLIENT), NONE, NONE, NONE, NONE,                      \
        "For a stream that must lose no byte. Until this comes, such a driver that has just "      \
        "started answers reads and writes with -ECONNRESET, since its predecessor may have held "  \
        "some.")                                                                                   \
    ROW(CHARACTER_READ, character_read, FROM(CLIENT), NONE, NONE, FILLS(bytes), NONE,              \
        "Returns how many bytes, zero at the end of the input, or -EAGAIN.")                       \
    ROW(CHARACTER_WRITE, character_write, FROM(CLIENT), NONE, NONE, READS(bytes), NONE,            \
        "Returns how many bytes, which may be only some, or -EAGAIN.")                             \
    ROW(CHARACTER_POLL, character_poll, FROM(CLIENT), NONE, NONE, NONE, NONE,                      \
        "Returns `enum character_readiness`.")                                                     \
    ROW(CHARACTER_DRAIN, character_drain, FROM(CLIENT), NONE, NONE, NONE, NONE,                    \
        "Returns zero once everything written has left the machine, and -EAGAIN until then.")
/* clang-format on */
DECLARE_PROTOCOL(CHARACTER, character);

#endif
