/*
 * What rm answers. Every request takes a struct rm_request. The first four are open to all, and
 * the rest to root alone (-EPERM). -ENOENT means that no component has the name, and -EACCES that
 * the request needs the boot option inspect=on. attest may always use RM_INSPECT.
 */
#ifndef INTERFACES_PROTOCOLS_RM_H
#define INTERFACES_PROTOCOLS_RM_H

#include <riffle/abi.h>
#include <riffle/start.h>

#define RM_MAX_SERVICES  (COMPONENT_SLOTS - 2)
#define RM_LOG_RECORDS   256
#define RM_ARCHIVE_BYTES 0x400000UL /* the largest that RM_INSTALL takes */
#define RM_BUILD_BYTES   (RM_ARCHIVE_BYTES / 2)

enum rm_request_type {
    RM_LOOK_UP = 1, /* returns the endpoint of a running component */
    RM_STATUS,      /* fills buffer 0 with struct rm_status[], and returns how many */
    RM_GET_PERIOD,  /* returns the system's */
    RM_LOG,         /* fills buffer 0 with struct rm_move[], oldest first */
    RM_MOVE,        /* answers when it is over, with a struct rm_move in buffer 0 */
    RM_SET_PERIOD,  /* a component's own; or the system's, if the name is empty */
    RM_INSPECT, /* writes the running build to buffer 0; returns its size and a struct rm_seed */
    RM_INSTALL, /* starts the archive in buffer 0; buffer 1 gets its name, or why not */
    RM_START,   /* -EEXIST if it is running */
    RM_STOP,    /* -EBUSY if the system can't do without it */
    RM_RESTART, /* -EBUSY if its manifest doesn't allow that */
    RM_CRASH,
};

/* Besides a time. */
#define RM_PERIOD_OFF    0UL
#define RM_PERIOD_SYSTEM UINT64_MAX /* in turn with the others */

struct rm_request {
    char name[COMPONENT_NAME_SIZE];
    uint64_t period_ns; /* RM_SET_PERIOD */
    uint32_t verify;    /* RM_MOVE */
    uint32_t injection; /* RM_MOVE: enum move_injection */
};
DECLARE_PAYLOAD(struct rm_request, 40);

/* With the build, it lets the placer repeat the layout in the image window. */
struct rm_seed {
    uint8_t bytes[RANDOM_SEED_SIZE];
    uint64_t generation;
    space_t space; /* that it is the layout of */
    endpoint_t endpoint;
};
DECLARE_PAYLOAD(struct rm_seed, 48);

enum rm_state {
    RM_STOPPED,
    RM_RUNNING,
    RM_BACKING_OFF, /* crashed, and to be restarted soon */
};

struct rm_status {
    char name[COMPONENT_NAME_SIZE];
    uint64_t generation; /* committed moves */
    uint64_t rollbacks;
    uint64_t restarts;
    uint64_t last_pause_ns;
    uint64_t period_ns;
    uint32_t build;
    uint32_t state; /* enum rm_state */
};

struct rm_move {
    char name[COMPONENT_NAME_SIZE];
    uint64_t time_ns;    /* when it ended */
    uint64_t load_ns;    /* rm reads and places a build */
    uint64_t prepare_ns; /* the new instance pairs, reserves and rehearses */
    uint64_t pause_ns;   /* from the freeze to the commit or rollback */
    uint64_t cleanup_ns; /* the spare instance is freed */
    uint64_t age_ns;     /* of the old layout */
    struct move_statistics statistics;
    uint32_t build;
    uint32_t is_committed;
    char reason[MOVE_REASON_SIZE]; /* if it is not */
};

#endif
