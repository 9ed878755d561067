/*
 * What init and the host say over /dev/host. tools/python/riffle/channel.py is the other end.
 *
 * A frame is a header and a payload. Numbers are little-endian, and a string ends with a NUL. init
 * says HELLO, then serves one request at a time:
 *
 *   PUT, a tree, DONE    ->  DONE or FAILED
 *   GET                  ->  a tree, DONE; FAILED may cut it short
 *   EXECUTE              ->  OUTPUT, ERRORS and WANT_INPUT in any order, then EXITED; or FAILED
 *   SHELL                ->  DONE, once somebody runs poweroff
 *
 * A tree is an ENTRY for each of its files, folders and links, a folder before its contents. A
 * file's ENTRY is followed by DATA frames, of which the last is empty.
 *
 * The host sends one INPUT for each WANT_INPUT, so init never holds more than a frame of input, and
 * a command that doesn't read blocks nothing else. POWER_OFF may come at any time.
 */
#ifndef INIT_PROTOCOL_H
#define INIT_PROTOCOL_H

#include <stdint.h>

#define HOST_PROTOCOL_VERSION 1
#define FRAME_PAYLOAD_LIMIT   65536

enum frame_type {
    FRAME_HELLO = 1,         /* uint32_t version */
    FRAME_DONE = 2,          /* empty */
    FRAME_FAILED = 3,        /* the reason, with no NUL */
    FRAME_POWER_OFF = 4,     /* empty */
    FRAME_PUT = 5,           /* strings: the destination; a file's name, should that be a folder */
    FRAME_GET = 6,           /* string: the source */
    FRAME_ENTRY = 7,         /* struct entry_header; strings: path from the top, a link's target */
    FRAME_DATA = 8,          /* bytes */
    FRAME_EXECUTE = 9,       /* string: the command */
    FRAME_SHELL = 10,        /* struct window_header; string: the terminal's type */
    FRAME_WANT_INPUT = 11,   /* empty */
    FRAME_INPUT = 12,        /* bytes, or none at the end of input */
    FRAME_OUTPUT = 13,       /* bytes */
    FRAME_ERRORS = 14,       /* bytes */
    FRAME_CLOSE_OUTPUT = 15, /* empty: the host's reader has gone */
    FRAME_CLOSE_ERRORS = 16, /* empty */
    FRAME_EXITED = 17,       /* uint32_t status, as a shell would give it */
};

struct frame_header {
    uint32_t type;
    uint32_t size;
};
_Static_assert(sizeof(struct frame_header) == 8, "the host reads this");

struct __attribute__((packed)) entry_header {
    int64_t modified; /* seconds since 1970 */
    uint32_t mode;    /* as in struct stat, with the file's type */
};
_Static_assert(sizeof(struct entry_header) == 12, "the host reads this");

struct window_header {
    uint16_t rows; /* zero if unknown */
    uint16_t columns;
};
_Static_assert(sizeof(struct window_header) == 4, "the host writes this");

#endif
