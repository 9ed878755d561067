/*
 * rm starts, supervises and moves the components. -ENOENT means that no component has the name, and
 * -EACCES that the request needs the boot option inspect=on.
 */
#ifndef INTERFACES_PROTOCOLS_RM_H
#define INTERFACES_PROTOCOLS_RM_H

#include <riffle/protocol.h>
#include <riffle/start.h>

#define RM_MAX_SERVICES  (COMPONENT_SLOTS - 2)
#define RM_MAX_MOVABLES  (RM_MAX_SERVICES + 1)
#define RM_KERNEL_NAME   "kernel"
#define RM_LOG_RECORDS   256
#define RM_ARCHIVE_BYTES 0x400000UL /* the largest that rm takes */

/* Besides a time. */
#define RM_PERIOD_OFF    0UL
#define RM_PERIOD_SYSTEM UINT64_MAX /* in turn with the others */

struct rm_service {
    char name[COMPONENT_NAME_SIZE];
};
DECLARE_PAYLOAD(struct rm_service, 24);

struct rm_order {
    struct rm_service service;
    uint32_t verify;
    uint32_t injection; /* enum move_injection. Any needs inspect=on */
};
DECLARE_PAYLOAD(struct rm_order, 32);

struct rm_period {
    struct rm_service service;
    uint64_t period_ns;
};
DECLARE_PAYLOAD(struct rm_period, 32);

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
    uint32_t build; /* its checksum */
    uint32_t state; /* enum rm_state */
};

/* What made rm move it. */
enum rm_cause {
    RM_CAUSE_REQUEST,
    RM_CAUSE_TURN,
    RM_CAUSE_PERIOD, /* its own */
    RM_CAUSE_LIFETIME,
};

#define RM_AGE_UNBOUNDED UINT64_MAX

/* The kernel or a component, as the schedule sees it. */
struct rm_movable {
    struct rm_status status;
    uint64_t age_ns;       /* of its layout */
    uint64_t worst_age_ns; /* the longest that a layout of it works for others, as things stand */
    uint32_t has_worked;   /* for others, in this layout */
    uint32_t is_moving;
};

struct rm_move {
    char name[COMPONENT_NAME_SIZE];
    uint64_t time_ns;    /* when it ended */
    uint64_t load_ns;    /* rm places the build */
    uint64_t prepare_ns; /* the new instance pairs, reserves and rehearses */
    uint64_t pause_ns;   /* from the freeze to the commit or rollback */
    uint64_t cleanup_ns; /* the spare instance is freed */
    uint64_t age_ns;     /* of the old layout */
    struct move_statistics statistics;
    uint32_t build; /* its checksum */
    uint32_t is_committed;
    char reason[MOVE_REASON_SIZE]; /* if it is not */
    uint32_t cause;                /* enum rm_cause */
    uint32_t reserved;
};

/* clang-format off */
#define RM_REQUESTS(ROW)                                                                           \
    ROW(RM_LOOK_UP, rm_look_up, FROM_ANYONE, TAKES(rm_service), NONE, NONE, NONE,                  \
        "Returns the endpoint of a running component.")                                            \
    ROW(RM_STATUS, rm_status, FROM_ANYONE, NONE, NONE, FILLS(statuses), NONE,                      \
        "Writes a `struct rm_status` for each component, and returns how many.")                   \
    ROW(RM_MOVABLES, rm_movables, FROM_ANYONE, NONE, NONE, FILLS(movables), NONE,                  \
        "Writes a `struct rm_movable` for each component and the kernel, and returns how many.")   \
    ROW(RM_GET_PERIOD, rm_get_period, FROM_ANYONE, NONE, NONE, NONE, NONE,                         \
        "Returns the system's period.")                                                            \
    ROW(RM_LOG, rm_log, FROM_ANYONE, NONE, NONE, FILLS(moves), NONE,                               \
        "Writes a `struct rm_move` for each recent move, oldest first, and returns how many.")     \
    ROW(RM_MOVE, rm_move, FROM_ROOT, TAKES(rm_order), NONE, FILLS(move), NONE,                     \
        "Moves a component, and then writes a `struct rm_move`.")                                  \
    ROW(RM_SET_PERIOD, rm_set_period, FROM_ROOT, TAKES(rm_period), NONE, NONE, NONE,               \
        "Sets a component's own period; or the system's, if the name is empty. Turning that off "  \
        "waits for the scheduled moves that are under way.")                                       \
    ROW(RM_INSPECT, rm_inspect, FROM_ROOT | FROM(ATTEST), TAKES(rm_service), GIVES(rm_seed),       \
        FILLS(build), NONE,                                                                        \
        "Writes the running build, and returns its size. Root needs `inspect=on`.")                \
    ROW(RM_INSTALL, rm_install, FROM_ROOT, NONE, NONE, READS(archive), FILLS(answer),              \
        "Starts the component in an archive. The answer is its name, or why not.")                 \
    ROW(RM_UPDATE, rm_update, FROM_ROOT, TAKES(rm_order), NONE, READS(archive), FILLS(move),       \
        "Moves a component to the build in an archive, and then writes a `struct rm_move`. "       \
        "-EBUSY during another update.")                                                           \
    ROW(RM_START, rm_start, FROM_ROOT, TAKES(rm_service), NONE, NONE, NONE,                        \
        "-EEXIST if it is running.")                                                               \
    ROW(RM_STOP, rm_stop, FROM_ROOT, TAKES(rm_service), NONE, NONE, NONE,                          \
        "-EBUSY if the system can't do without it.")                                               \
    ROW(RM_RESTART, rm_restart, FROM_ROOT, TAKES(rm_service), NONE, NONE, NONE,                    \
        "-EBUSY if its manifest doesn't allow that.")                                              \
    ROW(RM_ADMIT, rm_admit, FROM_ROOT, TAKES(rm_service), NONE, NONE, NONE,                        \
        "Forgets who has crashed it, and lets those who are cut off use it again.")                \
    ROW(RM_CRASH, rm_crash, FROM_ROOT, TAKES(rm_service), NONE, NONE, NONE,                        \
        "Ends it as a crash would. Needs `inspect=on`.")
/* clang-format on */
DECLARE_PROTOCOL(RM, rm);

#endif
