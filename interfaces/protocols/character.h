/*
 * The protocol of character devices. A device never holds a call: it does what it can at once, or
 * answers -EAGAIN. After -EAGAIN, or a poll, it owes its client one notification when its readiness
 * next changes. The client keeps the waiting records and asks again, so a spare notification is
 * harmless. A device has one client: tty for uart, and vfs for the others.
 */
#ifndef INTERFACES_PROTOCOLS_CHARACTER_H
#define INTERFACES_PROTOCOLS_CHARACTER_H

#include <riffle/annotations.h>
#include <riffle/message.h>

enum character_request {
    /* Fills buffers[0]. Returns how many bytes, zero at the end of the input, or -EAGAIN. */
    CHARACTER_READ = 1,
    /* Takes from buffers[0]. Returns how many bytes, which may be only some, or -EAGAIN. */
    CHARACTER_WRITE,
    /* Returns enum character_readiness. */
    CHARACTER_POLL,
    /* An ioctl, with its argument in buffers[0] or in `value`. -ENOTTY if it is unknown. */
    CHARACTER_CONTROL,
    /* Returns zero once everything written has left the machine, and -EAGAIN until then. */
    CHARACTER_DRAIN,
    /*
     * For a stream that must lose no byte. Until this comes, a driver that has just started answers
     * reads and writes with -ECONNRESET, since its predecessor may have held some.
     */
    CHARACTER_OPEN,
};

enum character_readiness {
    CHARACTER_READABLE = 1 << 0,
    CHARACTER_WRITABLE = 1 << 1,
};

/* With CHARACTER_READ. Only a terminal needs it, for VMIN and VTIME. */
struct RIFFLE_PINNED character_read {
    uint64_t started_ns;     /* when the reader first asked */
    uint64_t is_nonblocking; /* the reader won't ask again, so give it whatever there is */
};
DECLARE_PAYLOAD(struct character_read, 16);

struct RIFFLE_PINNED character_control {
    uint64_t request; /* from <sys/ioctl.h> */
    int64_t value;
};
DECLARE_PAYLOAD(struct character_control, 16);

#endif
