/*
 * A *hosted* program is a guest's program that was started on the host, under `riffle env`. There
 * the runner (tools/runner) stands in for it, and here init's agent (userland/init/agent) runs it.
 * tools/python/riffle/env/switchboard.py joins the two: each message of a runner's is the payload
 * of one FRAME_HOSTED, and the other way round. A message is a header, and the bytes named below.
 *
 *   runner:  PLACE, PART..., START; then SIGNAL and RELAY in any order
 *   agent:   RELAY and STOPPED in any order; ENDED; RELAY, while descendants have its files open
 */
#ifndef INTERFACES_PROTOCOLS_HOSTED_H
#define INTERFACES_PROTOCOLS_HOSTED_H

#include "interfaces/protocols/relay.h"

#define HOSTED_PART_BYTES RELAY_BYTES
#define HOSTED_LIMITS     6

/* The resource limits that a program keeps. */
#define HOSTED_RESOURCES                                                                           \
    RLIMIT_CPU, RLIMIT_FSIZE, RLIMIT_DATA, RLIMIT_STACK, RLIMIT_NOFILE, RLIMIT_AS

enum hosted_kind {
    HOSTED_PLACE = 1,        /* strings: the program's path; its working folder, or "" for none */
    HOSTED_PART = 2,         /* more of its description */
    HOSTED_START = 3,        /* empty */
    HOSTED_SIGNAL = 4,       /* value: the signal */
    HOSTED_SIGNAL_GROUP = 5, /* the same, for its descendants too */
    HOSTED_RELAY = 6,        /* a struct relay_record, and its bytes */
    HOSTED_STOPPED = 7,      /* value: the signal */
    HOSTED_ENDED = 8,        /* value: the status, as wait gives it */
    HOSTED_FAILED = 9,       /* value: a status to exit with; why it could not run, with no NUL */
    HOSTED_GONE = 10,        /* from the switchboard: the runner has ended */
    HOSTED_FIFO =
        11, /* to the switchboard, which starts a runner: a RELAY_OPEN; the path, no NUL */
};

struct hosted_header {
    uint32_t kind;
    uint32_t program; /* the switchboard numbers them */
    int64_t value;
};
_Static_assert(sizeof(struct hosted_header) == 16, "the host reads this");

struct hosted_relay {
    struct hosted_header header;
    struct relay_record record;
    uint8_t bytes[RELAY_BYTES];
};

/*
 * A description starts with this. Then come the descriptors, by rising number; and then strings:
 * the arguments, the environment, and a path for each descriptor.
 */
struct hosted_description {
    uint64_t blocked; /* bit 0 is signal 1 */
    uint64_t ignored;
    uint64_t limits[HOSTED_LIMITS]; /* the soft ones, or UINT64_MAX */
    uint32_t umask;
    uint32_t descriptor_count;
    uint32_t argument_count;
    uint32_t environment_count;
};

/* If its path opens in the guest, that takes its place. Most have "", and so are relayed. */
struct hosted_descriptor {
    uint32_t number;
    uint32_t mode;   /* as in struct stat */
    uint16_t access; /* O_RDONLY, O_WRONLY or O_RDWR */
    uint16_t flags;  /* enum relay_flag */
    uint32_t events;
};

#endif
