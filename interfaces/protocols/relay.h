/*
 * Relayed files. Such a file stands for one that is open somewhere else, and vfs keeps none of its
 * bytes and no position: it passes each call on, and answers with what comes back. So nothing is
 * read ahead or written late. `riffle env` gives a program the host's descriptors in this way.
 *
 * A *hub* is a descriptor of root's. Each read of it gives one record, and each write takes one.
 *
 *   from vfs:  a call; CANCEL, if a signal has come for that call; CLOSED, as a file's last record
 *   to vfs:    one ANSWER for each call, cancelled or not; EVENTS; BREAK
 *
 * A file has one call out at most in each lane, so a read that waits holds up no write.
 *
 * One hub may take the FIFOs of the shares. Each of root's opens of one then makes a relayed file,
 * with an owner of its own, whose first call is OPEN.
 *
 * The host's runner includes this too. It shares Riffle's numbers for signals, poll's events,
 * modes and ioctl's commands, but not those for errors or O_ flags.
 */
#ifndef INTERFACES_PROTOCOLS_RELAY_H
#define INTERFACES_PROTOCOLS_RELAY_H

#include <errno.h>
#include <riffle/annotations.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/ioctl.h>

#define RELAY_BYTES 32768 /* after one record */

#define RELAY_FIFO_OWNERS 0x80000000U /* from here on, vfs chooses them */

enum relay_kind {
    RELAY_READ = 1, /* value: how many bytes. The answer has them */
    RELAY_WRITE,    /* the bytes follow */
    RELAY_SEEK,     /* value: whence; position: the offset */
    RELAY_STATUS,   /* the answer has a struct relay_status */
    RELAY_TRUNCATE, /* position: the size */
    RELAY_SYNC,
    RELAY_CONTROL, /* value: an ioctl's command; position, or the bytes: its argument */
    /*
     * value: the access mode; position: a new descriptor of the reader's, for the FIFO's folder.
     * The bytes are its name there.
     */
    RELAY_OPEN,
    RELAY_CANCEL,
    RELAY_CLOSED,
    RELAY_ANSWER, /* value: the result, or what relay_error_code gives */
    RELAY_EVENTS, /* more of poll's events hold than were last told */
    RELAY_BREAK,  /* all of the owner's files fail with EIO from now on */
};

enum relay_lane_number {
    RELAY_READING,
    RELAY_WRITING,
    RELAY_OTHER,
    RELAY_LANES,
};

enum relay_flag {
    RELAY_NONBLOCKING = 1 << 0,
    RELAY_APPENDING = 1 << 1,
    RELAY_POSITIONED = 1 << 2, /* a read or write at `position` */
    RELAY_SIGNALLED = 1 << 3,  /* an answer: the error comes with SIGPIPE or SIGXFSZ */
};

struct RIFFLE_PINNED relay_record {
    uint32_t owner; /* these two name the file, and are the choice of whoever made it */
    uint32_t number;
    uint16_t kind;
    uint16_t lane;
    uint16_t flags;
    uint16_t events; /* poll's, in ANSWER and EVENTS */
    int64_t value;
    int64_t position;
};
_Static_assert(sizeof(struct relay_record) == 32, "the host reads this");

struct RIFFLE_PINNED relay_status {
    uint64_t size;
    uint64_t sectors;
    int64_t access_ns;
    int64_t modify_ns;
    int64_t change_ns;
    uint32_t mode;
    uint32_t links;
};
_Static_assert(sizeof(struct relay_status) == 48, "the host writes this");

/* An error travels as its place here, negated. Any other becomes the first. */
#define RELAY_ERRORS                                                                               \
    EIO, EAGAIN, EINTR, EPIPE, EBADF, EINVAL, ENOSPC, EDQUOT, EFBIG, ESPIPE, EISDIR, ENOTTY,       \
        EPERM, EACCES, ENXIO, ENOMEM, EROFS, EOVERFLOW, ECONNRESET, ENOTCONN, ETIMEDOUT, EMSGSIZE

static inline int64_t relay_error_code(int error)
{
    static const int errors[] = {RELAY_ERRORS};
    for (unsigned place = 0; place < sizeof errors / sizeof *errors; place++) {
        if (errors[place] == error) {
            return -1 - (int64_t)place;
        }
    }
    return -1;
}

static inline int relay_error_of(int64_t code)
{
    static const int errors[] = {RELAY_ERRORS};
    uint64_t place = (uint64_t)(-1 - code);
    return errors[place < sizeof errors / sizeof *errors ? place : 0];
}

#define RELAY_TERMIOS_BYTES 36 /* Riffle's struct termios, which is the Linux kernel's */

struct RIFFLE_PINNED relay_argument {
    bool is_relayed;
    uint8_t sent; /* bytes */
    uint8_t received;
};

/* What an ioctl takes. No other command is passed on, and the host checks that for itself. */
static inline struct relay_argument relay_argument_of(uint64_t command)
{
    switch (command) {
    case TCGETS:
        return (struct relay_argument){.is_relayed = true, .received = RELAY_TERMIOS_BYTES};
    case TCSETS:
    case TCSETSW:
    case TCSETSF:
        return (struct relay_argument){.is_relayed = true, .sent = RELAY_TERMIOS_BYTES};
    case TIOCGWINSZ:
        return (struct relay_argument){.is_relayed = true, .received = sizeof(struct winsize)};
    case TIOCSWINSZ:
        return (struct relay_argument){.is_relayed = true, .sent = sizeof(struct winsize)};
    case FIONREAD:
        return (struct relay_argument){.is_relayed = true, .received = sizeof(int)};
    default:
        return (struct relay_argument){.is_relayed = command == TCSBRK || command == TCXONC ||
                                                     command == TCFLSH};
    }
}

#endif
