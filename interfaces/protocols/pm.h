/*
 * What programs ask of pm, and what a new program finds in its memory. Results are a value or a
 * negated errno. Requests marked "waits" end with -EINTR when the caller has a signal to handle.
 */
#ifndef INTERFACES_PROTOCOLS_PM_H
#define INTERFACES_PROTOCOLS_PM_H

#include <riffle/abi.h>

enum pm_request {
    PM_FORK,         /* -> the child's ID, and zero in the child */
    PM_EXEC,         /* struct pm_exec; buffers: the path, and the strings. No NUL in the path */
    PM_EXIT,         /* struct pm_exit */
    PM_WAIT,         /* struct pm_wait -> struct pm_wait_reply. Waits */
    PM_IDENTITY,     /* struct pm_target -> struct pm_identity */
    PM_SET_GROUP,    /* struct pm_set_group */
    PM_NEW_SESSION,  /* -> the session's ID */
    PM_SET_IDS,      /* struct pm_set_ids */
    PM_GET_GROUPS,   /* buffer: room for 32-bit IDs, or none -> how many there are */
    PM_SET_GROUPS,   /* buffer: 32-bit IDs */
    PM_KILL,         /* struct pm_kill */
    PM_SIGNAL_CHECK, /* struct pm_signal_set of signals to discard; acts on unblocked ones */
    PM_SIGNAL_TAKE,  /* -> struct pm_signal, the next to handle */
    PM_SIGNAL_WAIT,  /* struct pm_signal_wait -> struct pm_signal, or -EAGAIN. Waits */
    PM_BACKGROUND,   /* struct pm_signal_group: stop the caller's group. -EIO if orphaned */
    PM_TIMER,        /* struct pm_timer -> struct pm_timer, as it was */
    PM_TIMER_CREATE, /* struct pm_new_timer -> its ID */
    PM_TIMER_DELETE, /* struct pm_timer, of which only the ID counts */
    PM_USAGE,        /* -> struct pm_times_reply */
    PM_CPU_TIME,     /* struct pm_target -> nanoseconds, of user and system time together */
    PM_LIMIT,        /* struct pm_limit -> struct pm_limit, as it was */
    PM_LIST,         /* buffer: room for struct pm_listing -> how many processes there are */
    PM_POWER_OFF,    /* root only */
    PM_SIGNAL_GROUP, /* struct pm_signal_group. An asynchronous send, from tty or vfs */
    PM_ENDPOINT,     /* struct pm_measured -> its endpoint. For attest alone */
    PM_RECOVER,      /* libc has dealt with the fault that it took, so that is not fatal */
    PM_REQUEST_COUNT,
};

#define PM_SIGNALS            64
#define PM_SIGNAL_BIT(signal) (1UL << ((signal) - 1))
#define PM_ARGUMENT_BYTES     0x40000U /* arguments and environment, with their pointers */
#define PM_GROUPS             32
#define PM_QUEUED_SIGNALS     256 /* of one process */
#define PM_CREATED_TIMERS     64
#define PM_NAME_SIZE          32
#define PM_FOREVER            UINT64_MAX /* as a deadline */

/* Sets of signals, in the names of <signal.h>. */
#define PM_UNBLOCKABLE (PM_SIGNAL_BIT(SIGKILL) | PM_SIGNAL_BIT(SIGSTOP))
#define PM_IGNORED_BY_DEFAULT                                                                      \
    (PM_SIGNAL_BIT(SIGCHLD) | PM_SIGNAL_BIT(SIGCONT) | PM_SIGNAL_BIT(SIGURG) |                     \
     PM_SIGNAL_BIT(SIGWINCH))

/*
 * The part of a process's signal state that lies in its own memory, so that sigprocmask, sigaction
 * and the return from a handler need no message. pm reads it when it has a signal to deliver. A
 * process that lies here misleads only itself: pm never lets it affect SIGKILL or SIGSTOP.
 */
struct pm_signal_state {
    uint64_t blocked;
    uint64_t ignored;
    uint64_t caught;
    uint64_t child_flags; /* enum pm_child_flag */
    uint64_t pending;     /* pm's copy, for the process to read */
};

enum pm_child_flag {
    PM_CHILD_NO_STOP = 1, /* SA_NOCLDSTOP */
    PM_CHILD_NO_WAIT = 2, /* SA_NOCLDWAIT */
};

/*
 * A program starts with this struct's address in rdi, and its stack as the System V ABI describes:
 * argc, argv, envp and an auxiliary vector. The struct lies above a guard page over the stack, and
 * the stack for upcalls lies directly below the struct.
 */
struct pm_startup {
    struct pm_signal_state signals;
    uint64_t load_bias;   /* what to add to the addresses in a static PIE's relocations */
    uint64_t dynamic;     /* where its dynamic section is; zero if there is nothing to relocate */
    uint64_t relro_start; /* whole pages, to make read-only after that */
    uint64_t relro_size;
    int32_t pid; /* pm keeps it right across fork */
    uint32_t uses_xsave;
    uint32_t is_set_id; /* it runs with IDs that its caller didn't have */
    uint32_t reserved;
};

struct pm_exec {
    uint32_t argument_count; /* the strings are the arguments, then the environment */
    uint32_t environment_count;
};
DECLARE_PAYLOAD(struct pm_exec, 8);

struct pm_exit {
    int32_t status;
};
DECLARE_PAYLOAD(struct pm_exit, 4);

enum pm_wait_option {
    PM_WAIT_EXITED = 1,
    PM_WAIT_STOPPED = 2,
    PM_WAIT_CONTINUED = 4,
    PM_WAIT_POLL = 8,  /* answer with a pid of zero instead of waiting */
    PM_WAIT_PEEK = 16, /* leave the event to be reported again */
};

enum pm_selector {
    PM_SELECT_ALL,
    PM_SELECT_PROCESS,
    PM_SELECT_GROUP, /* an ID of zero is the caller's group */
};

struct pm_wait {
    uint32_t selector;
    int32_t id;
    uint32_t options;
};
DECLARE_PAYLOAD(struct pm_wait, 12);

struct pm_usage {
    uint64_t cpu_ns; /* user and system time together */
    uint64_t peak_pages;
};

struct pm_waited {
    struct pm_usage usage; /* the child's own, and that of the children it waited for */
    int32_t pid;
    uint32_t user;
    int32_t code;   /* CLD_EXITED and so on */
    int32_t status; /* the exit status, or a signal */
};
DECLARE_PAYLOAD(struct pm_waited, 32);

struct pm_wait_reply {
    struct pm_waited waited;
    uint64_t system_ns; /* how much of its CPU time that is */
};
DECLARE_PAYLOAD(struct pm_wait_reply, 40);

struct pm_usage_reply {
    struct pm_usage own;
    struct pm_usage children;
};
DECLARE_PAYLOAD(struct pm_usage_reply, 32);

struct pm_times_reply {
    struct pm_usage_reply usage;
    uint64_t own_system_ns;
    uint64_t children_system_ns;
};
DECLARE_PAYLOAD(struct pm_times_reply, 48);

struct pm_target {
    int32_t pid; /* zero: the caller */
};
DECLARE_PAYLOAD(struct pm_target, 4);

/* A measurement sees only what is in memory, so the files that are mapped in its range are read. */
struct pm_measured {
    int32_t pid;
    uint32_t is_code_only;
    uint64_t start;
    uint64_t size;
};
DECLARE_PAYLOAD(struct pm_measured, 24);

struct pm_ids {
    uint32_t real;
    uint32_t effective;
    uint32_t saved;
};

struct pm_identity {
    int32_t pid;
    int32_t parent;
    int32_t process_group;
    int32_t session;
    struct pm_ids user;
    struct pm_ids group;
};
DECLARE_PAYLOAD(struct pm_identity, 40);

struct pm_set_group {
    int32_t pid;
    int32_t process_group;
};
DECLARE_PAYLOAD(struct pm_set_group, 8);

#define PM_ID_UNCHANGED UINT32_MAX

enum pm_id_rule {
    PM_RULE_SETID,    /* setuid: the ID is in `effective` */
    PM_RULE_SETREID,  /* setreuid */
    PM_RULE_SETRESID, /* setresuid */
    /* Root only: `effective` becomes all three IDs once the next exec has opened its program. */
    PM_RULE_AT_EXEC,
};

struct pm_set_ids {
    uint32_t is_group;
    uint32_t rule;
    struct pm_ids ids;
};
DECLARE_PAYLOAD(struct pm_set_ids, 20);

struct pm_kill {
    uint64_t value; /* sigqueue's */
    int32_t pid;    /* as kill takes it */
    int32_t signal;
    uint32_t is_queued;
    uint32_t reserved;
};
DECLARE_PAYLOAD(struct pm_kill, 24);

struct pm_signal_set {
    uint64_t signals;
};
DECLARE_PAYLOAD(struct pm_signal_set, 8);

struct pm_signal {
    uint64_t value; /* sigqueue's or a timer's, or a fault's address */
    int32_t number; /* zero: there is none to handle */
    int32_t code;
    int32_t pid;
    uint32_t user;
    int32_t status;       /* SIGCHLD; with SI_TIMER, the timer's ID */
    uint8_t is_fault;     /* the interrupted instruction caused it */
    uint8_t is_fatal;     /* a fault with no handler: the process's next PM_EXIT dies of it */
    uint8_t fault_kind;   /* enum fault_kind */
    uint8_t fault_access; /* enum page_access */
};
DECLARE_PAYLOAD(struct pm_signal, 32);

/* With no signals, this is a sleep. */
struct pm_signal_wait {
    uint64_t signals;
    uint64_t deadline_ns; /* on kernel_clock */
};
DECLARE_PAYLOAD(struct pm_signal_wait, 16);

struct pm_signal_group {
    int32_t process_group; /* PM_SIGNAL_GROUP */
    int32_t signal;
    int32_t session; /* PM_SIGNAL_GROUP: if not zero, only processes of this session get it */
};
DECLARE_PAYLOAD(struct pm_signal_group, 12);

/* The IDs of the timers that every process has. Those of created timers are higher. */
enum pm_timer_kind {
    PM_TIMER_REAL,
    PM_TIMER_VIRTUAL,
    PM_TIMER_PROFILE,
    PM_TIMER_KINDS,
};

struct pm_timer {
    uint64_t remaining_ns; /* zero: off */
    uint64_t interval_ns;
    int32_t id;
    int32_t overrun; /* in a reply: the expiries that the last signal taken stood for, less one */
    uint32_t is_change;
    uint32_t is_absolute; /* `remaining_ns` is a reading of the timer's clock */
};
DECLARE_PAYLOAD(struct pm_timer, 32);

enum pm_clock {
    PM_CLOCK_ELAPSED, /* kernel_clock */
    PM_CLOCK_CPU,     /* the process's own */
    PM_CLOCKS,
};

struct pm_new_timer {
    uint64_t value;     /* for its signal */
    uint64_t origin_ns; /* what the caller's clock showed when pm's was zero */
    uint32_t clock;
    int32_t signal; /* zero: none is sent */
    uint32_t value_is_id;
    uint32_t reserved;
};
DECLARE_PAYLOAD(struct pm_new_timer, 32);

#define PM_UNLIMITED UINT64_MAX

struct pm_limit {
    uint64_t soft;
    uint64_t hard;
    uint32_t resource; /* RLIMIT_CPU and so on */
    uint32_t is_change;
};
DECLARE_PAYLOAD(struct pm_limit, 24);

struct pm_listing {
    struct pm_identity identity;
    uint64_t cpu_ns;
    uint64_t resident_pages;
    uint64_t started_ns; /* on kernel_clock */
    char name[PM_NAME_SIZE];
    uint32_t state; /* a letter: R runs, S waits, T is stopped, Z has ended */
    uint32_t reserved;
};

#endif
