/*
 * pm serves processes, their threads, IDs, signals, timers and limits. A request that "waits" ends
 * with -EINTR when the caller has a signal to handle.
 */
#ifndef INTERFACES_PROTOCOLS_PM_H
#define INTERFACES_PROTOCOLS_PM_H

#include "interfaces/protocols/pm_moves.h"

#include <riffle/protocol.h>
#include <riffle/seed.h>
#include <riffle/tags.h>

#define PM_SIGNALS            64
#define PM_SIGNAL_BIT(signal) (1UL << ((signal) - 1))
#define PM_ARGUMENT_BYTES     0x40000U /* arguments and environment, with their pointers */
#define PM_LARGEST_STACK      0x40000000UL
#define PM_UPCALL_STACK_BYTES 0x8000UL
#define PM_GROUPS             32
#define PM_QUEUED_SIGNALS     256 /* of one process */
#define PM_CREATED_TIMERS     64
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
    uint64_t ignored;
    uint64_t caught;
    uint64_t child_flags; /* enum pm_child_flag */
    uint64_t pending;     /* pm's copy, for the process to read */
};

/* The same for each thread. `pending` has only the signals that were sent to this one. */
struct pm_thread_signals {
    uint64_t blocked;
    uint64_t pending;
    uint64_t move_holds; /* unless this is zero, its code is not moved */
};

enum pm_child_flag {
    PM_CHILD_NO_STOP = 1, /* SA_NOCLDSTOP */
    PM_CHILD_NO_WAIT = 2, /* SA_NOCLDWAIT */
};

/* A program's thread-local storage: what each thread's copy starts as. All zeros if it has none. */
struct pm_thread_storage {
    uint64_t image; /* the address of its first `image_size` bytes; the rest are zeros */
    uint64_t image_size;
    uint64_t size;      /* a copy ends at the thread pointer */
    uint64_t alignment; /* of the thread pointer: a power of two */
};

/*
 * A program starts with this struct's address in rdi, and its stack as the System V ABI describes:
 * argc, argv, envp and an auxiliary vector. The struct lies above a guard page over the stack, and
 * the stack for upcalls lies directly below the struct.
 */
struct pm_startup {
    struct pm_signal_state signals;
    struct pm_thread_signals first_thread;
    uint64_t load_bias;   /* what to add to the addresses in a static PIE's relocations */
    uint64_t dynamic;     /* where its dynamic section is; zero if there is nothing to relocate */
    uint64_t relro_start; /* whole pages, to make read-only after that */
    uint64_t relro_size;
    uint64_t code_start; /* of the segment that holds its entry */
    uint64_t code_size;
    struct pm_moves moves;
    struct pm_thread_storage thread_storage;
    struct global_table globals;
    int32_t pid; /* pm keeps it right across fork */
    uint32_t uses_xsave;
    uint32_t is_set_id;   /* it runs with IDs that its caller didn't have */
    uint32_t program_tag; /* see struct pm_owner */
    uint32_t is_released; /* it is one of the system's own programs */
    uint32_t reserved;
    char name[PM_NAME_SIZE]; /* for reports: unlike argv[0], no overflow of the stack reaches it */
};

struct pm_exec {
    uint32_t argument_count;
    uint32_t environment_count;
};
DECLARE_PAYLOAD(struct pm_exec, 8);

struct pm_new_thread {
    uint64_t entry;
    uint64_t stack;
    uint64_t argument;
    uint64_t signals; /* the address of its struct pm_thread_signals */
    int32_t policy;   /* or PM_SAME_POLICY, for the creator's with its priority */
    int32_t priority;
};
DECLARE_PAYLOAD(struct pm_new_thread, 40);

#define PM_SAME_POLICY (-1)

/* What to unmap once the thread no longer runs on it. */
struct pm_thread_exit {
    uint64_t address;
    uint64_t size;
};
DECLARE_PAYLOAD(struct pm_thread_exit, 16);

struct pm_join {
    uint64_t signals; /* as it was created with, since its ID may be another's by now */
    int32_t id;
    uint32_t reserved;
};
DECLARE_PAYLOAD(struct pm_join, 16);

/*
 * Names a thread in a lock that processes share, in 31 bits: its ID, plus a `program_tag` that
 * changes with each exec. Threads and processes draw their IDs from one range.
 */
struct pm_owner {
    uint32_t token;
};
DECLARE_PAYLOAD(struct pm_owner, 4);

#define PM_TAG_SHIFT 23
#define PM_TAGS      256U

enum pm_schedule_change {
    PM_SCHEDULE_READ,
    PM_SCHEDULE_POLICY,
    PM_SCHEDULE_CEILING, /* `priority` is the least that it runs at, for the locks that it holds */
};

#define PM_PRIORITIES 99 /* of SCHED_FIFO and SCHED_RR, from 1 up */

struct pm_schedule {
    int32_t id; /* of any thread; zero is the caller */
    int32_t policy;
    int32_t priority;
    uint32_t change;
};
DECLARE_PAYLOAD(struct pm_schedule, 16);

struct pm_niceness {
    int32_t which; /* PRIO_PROCESS and so on */
    uint32_t who;
    int32_t value;
    uint32_t is_change;
};
DECLARE_PAYLOAD(struct pm_niceness, 16);

struct pm_time {
    uint64_t time_ns;
};
DECLARE_PAYLOAD(struct pm_time, 8);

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

struct pm_waited {
    struct process_usage usage; /* the child's own, and that of the children it waited for */
    int32_t pid;
    uint32_t user;
    int32_t code;   /* CLD_EXITED and so on */
    int32_t status; /* the exit status, or a signal */
};
DECLARE_PAYLOAD(struct pm_waited, 40);

struct pm_usage {
    struct process_usage own;
    struct process_usage children;
};
DECLARE_PAYLOAD(struct pm_usage, 48);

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

/* What the placer drew a program's layout from. Zeros for one that was linked to its layout. */
struct pm_seed {
    uint8_t bytes[RANDOM_SEED_SIZE];
};
DECLARE_PAYLOAD(struct pm_seed, 32);

#define PM_NO_FUNCTION UINT32_MAX

#define PM_PLAN_FUNCTIONS 64 /* the most that one request locates */

struct pm_plan {
    endpoint_t process;
};
DECLARE_PAYLOAD(struct pm_plan, 4);

/* Where an --asr program's code will be. An offset counts from the start of that code. */
struct pm_layout {
    struct pm_seed seed;
    uint32_t entry_offset;
    uint32_t code_size;
};
DECLARE_PAYLOAD(struct pm_layout, 40);

/* Where a failing program would stop for a debugger. The addresses are its own. */
struct pm_failure {
    uint64_t instruction;
    uint64_t stack;     /* the stack pointer there, or zero for any */
    uint64_t header;    /* its ELF header; zero if that is not in memory */
    uint64_t diagnosis; /* a string */
};
DECLARE_PAYLOAD(struct pm_failure, 32);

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
    uint32_t is_thread; /* `pid` is one of the caller's threads; zero is the caller */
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

struct pm_signal_wait {
    uint64_t signals;
    uint64_t deadline_ns;    /* on kernel_clock */
    uint64_t is_thread_only; /* leaves those that were sent to the process */
};
DECLARE_PAYLOAD(struct pm_signal_wait, 24);

struct pm_stop {
    int32_t signal; /* SIGTTIN or SIGTTOU */
};
DECLARE_PAYLOAD(struct pm_stop, 4);

struct pm_signal_group {
    int32_t process_group;
    int32_t signal;
    int32_t session;        /* if not zero, only processes of this session get it */
    uint32_t is_for_leader; /* only the group's leader gets it */
};
DECLARE_PAYLOAD(struct pm_signal_group, 16);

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

struct pm_timer_id {
    int32_t id;
};
DECLARE_PAYLOAD(struct pm_timer_id, 4);

enum pm_clock {
    PM_CLOCK_ELAPSED, /* kernel_clock */
    PM_CLOCK_CPU,     /* the process's own */
    PM_CLOCK_TIME_OF_DAY,
    PM_CLOCK_THREAD_CPU,
    PM_CLOCKS,
};

struct pm_new_timer {
    uint64_t value;         /* for its signal */
    int32_t counted_thread; /* PM_CLOCK_THREAD_CPU */
    int32_t target_thread;  /* zero: the signal goes to the process */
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

/* clang-format off */
#define PM_REQUESTS(ROW)                                                                           \
    ROW(PM_FORK, pm_fork, FROM_PROGRAMS, NONE, NONE, NONE, NONE,                                   \
        "Returns the child's ID, and zero in the child.")                                          \
    ROW(PM_EXEC, pm_exec, FROM_PROGRAMS, TAKES(pm_exec), NONE, READS(path), READS(strings),        \
        "The path has no NUL. The strings are the arguments, and then the environment. -EBUSY "    \
        "while another thread's exec is under way.")                                               \
    ROW(PM_EXIT, pm_exit, FROM_PROGRAMS, TAKES(pm_exit), NONE, NONE, NONE,                         \
        "Ends the caller's process.")                                                              \
    ROW(PM_THREAD_CREATE, pm_thread_create, FROM_PROGRAMS, TAKES(pm_new_thread), NONE, NONE, NONE, \
        "Returns the new thread's ID.")                                                            \
    ROW(PM_THREAD_EXIT, pm_thread_exit, FROM_PROGRAMS, TAKES(pm_thread_exit), NONE, NONE, NONE,    \
        "Ends the calling thread, and with the last one, its process.")                            \
    ROW(PM_THREAD_JOIN, pm_thread_join, FROM_PROGRAMS, TAKES(pm_join), NONE, NONE, NONE,           \
        "Returns once that thread has ended. Waits.")                                              \
    ROW(PM_THREAD_INTERRUPT, pm_thread_interrupt, FROM_PROGRAMS, TAKES(pm_target), NONE, NONE,     \
        NONE,                                                                                      \
        "Gives one of the caller's threads an upcall, with no signal.")                            \
    ROW(PM_THREAD_USAGE, pm_thread_usage, FROM_PROGRAMS, TAKES(pm_target), GIVES(pm_usage), NONE,  \
        NONE,                                                                                      \
        "Tells the CPU time of one of the caller's threads.")                                      \
    ROW(PM_OWNER_LIVES, pm_owner_lives, FROM_PROGRAMS, TAKES(pm_owner), NONE, NONE, NONE,          \
        "Returns whether that thread still runs that program.")                                    \
    ROW(PM_SCHEDULE, pm_schedule, FROM_PROGRAMS, TAKES(pm_schedule), GIVES(pm_schedule), NONE,     \
        NONE,                                                                                      \
        "Reads or sets a thread's policy, and replies with it as it was. Real time is root's.")    \
    ROW(PM_NICENESS, pm_niceness, FROM_PROGRAMS, TAKES(pm_niceness), GIVES(pm_niceness), NONE,     \
        NONE,                                                                                      \
        "Sets some processes' niceness, or replies with the lowest.")                              \
    ROW(PM_SET_TIME, pm_set_time, FROM_ROOT, TAKES(pm_time), NONE, NONE, NONE,                     \
        "Sets the time of day.")                                                                   \
    ROW(PM_WAIT, pm_wait, FROM_PROGRAMS, TAKES(pm_wait), GIVES(pm_waited), NONE, NONE,             \
        "Reports an event of a child. Waits.")                                                     \
    ROW(PM_IDENTITY, pm_identity, FROM_PROGRAMS, TAKES(pm_target), GIVES(pm_identity), NONE, NONE, \
        "Tells a process's IDs.")                                                                  \
    ROW(PM_SET_GROUP, pm_set_group, FROM_PROGRAMS, TAKES(pm_set_group), NONE, NONE, NONE,          \
        "Moves a process to another group.")                                                       \
    ROW(PM_NEW_SESSION, pm_new_session, FROM_PROGRAMS, NONE, NONE, NONE, NONE,                     \
        "Returns the session's ID.")                                                               \
    ROW(PM_SET_IDS, pm_set_ids, FROM_PROGRAMS, TAKES(pm_set_ids), NONE, NONE, NONE,                \
        "Sets the caller's user or group IDs.")                                                    \
    ROW(PM_GET_GROUPS, pm_get_groups, FROM_PROGRAMS, NONE, NONE, FILLS(groups), NONE,              \
        "Writes 32-bit IDs, unless the buffer is empty, and returns how many there are.")          \
    ROW(PM_SET_GROUPS, pm_set_groups, FROM_PROGRAMS, NONE, NONE, READS(groups), NONE,              \
        "Sets the supplementary groups, for root alone.")                                          \
    ROW(PM_KILL, pm_kill, FROM_PROGRAMS, TAKES(pm_kill), NONE, NONE, NONE,                         \
        "Sends a signal.")                                                                         \
    ROW(PM_SIGNAL_CHECK, pm_signal_check, FROM_PROGRAMS, TAKES(pm_signal_set), NONE, NONE, NONE,   \
        "Discards those signals, and acts on any that are pending and not blocked.")               \
    ROW(PM_SIGNAL_TAKE, pm_signal_take, FROM_PROGRAMS, NONE, GIVES(pm_signal), NONE, NONE,         \
        "Takes the next signal to handle.")                                                        \
    ROW(PM_SIGNAL_WAIT, pm_signal_wait, FROM_PROGRAMS, TAKES(pm_signal_wait), GIVES(pm_signal),    \
        NONE, NONE,                                                                                \
        "Takes one of those signals, or ends with -EAGAIN at the deadline. Waits.")                \
    ROW(PM_RECOVER, pm_recover, FROM_PROGRAMS, NONE, NONE, NONE, NONE,                             \
        "The caller has dealt with the fault that it took, so that is not fatal.")                 \
    ROW(PM_FAILURE, pm_failure, FROM_PROGRAMS, TAKES(pm_failure), NONE, NONE, NONE,                \
        "Returns whether `riffle debug` now waits for the caller at that instruction.")            \
    ROW(PM_OWN_FUNCTIONS, pm_own_functions, FROM_PROGRAMS, NONE, NONE, FILLS(offsets), NONE,       \
        "For the report of an `--asr` program: a 32-bit word for each symbol of its file. A "      \
        "function's is its signed offset from `code_start`, and any other is PM_NO_FUNCTION.")     \
    ROW(PM_BACKGROUND, pm_background, FROM_PROGRAMS, TAKES(pm_stop), NONE, NONE, NONE,             \
        "Stops the caller's group. -EIO if that is orphaned.")                                     \
    ROW(PM_TIMER, pm_timer, FROM_PROGRAMS, TAKES(pm_timer), GIVES(pm_timer), NONE, NONE,           \
        "Reads or sets a timer, and replies with it as it was.")                                   \
    ROW(PM_TIMER_CREATE, pm_timer_create, FROM_PROGRAMS, TAKES(pm_new_timer), NONE, NONE, NONE,    \
        "Returns the new timer's ID.")                                                             \
    ROW(PM_TIMER_DELETE, pm_timer_delete, FROM_PROGRAMS, TAKES(pm_timer_id), NONE, NONE, NONE,     \
        "Deletes a created timer.")                                                                \
    ROW(PM_USAGE, pm_usage, FROM_PROGRAMS, NONE, GIVES(pm_usage), NONE, NONE,                      \
        "Tells what the caller and its children have used.")                                       \
    ROW(PM_CPU_TIME, pm_cpu_time, FROM_PROGRAMS, TAKES(pm_target), NONE, NONE, NONE,               \
        "Returns nanoseconds, of user and system time together.")                                  \
    ROW(PM_LIMIT, pm_limit, FROM_PROGRAMS, TAKES(pm_limit), GIVES(pm_limit), NONE, NONE,           \
        "Reads or sets a limit, and replies with it as it was.")                                   \
    ROW(PM_LIST, pm_list, FROM_PROGRAMS, NONE, NONE, FILLS(listings), NONE,                        \
        "Writes as many `struct pm_listing` as fit, and returns how many processes there are.")    \
    ROW(PM_MOVE, pm_move, FROM_PROGRAMS, TAKES(pm_move), NONE, NONE, NONE,                         \
        "Moves the code of an `--asr` program, for root or its owner. -ENOEXEC for any other "     \
        "program, and -ECANCELED if it was left as it was. Waits.")                                \
    ROW(PM_MOVE_LIST, pm_move_list, FROM_PROGRAMS, NONE, NONE, FILLS(programs), NONE,              \
        "Writes as many `struct pm_program` as fit, and returns how many `--asr` programs run.")   \
    ROW(PM_MOVE_OFFER, pm_move_offer, FROM_PROGRAMS, NONE, NONE, NONE, NONE,                       \
        "If the caller's program is waiting to be moved, returns once that is over. Waits.")       \
    ROW(PM_MOVE_FOLLOW, pm_move_follow, FROM_PROGRAMS, NONE, NONE, CHANGES(addresses), NONE,       \
        "Of at most PM_FOLLOWED_ADDRESSES, brings up to date those in one of the caller's "        \
        "earlier layouts that it noted. Returns how many that changed.")                           \
    ROW(PM_MOVE_PERIOD, pm_move_period, FROM_ROOT, TAKES(pm_time), NONE, NONE, NONE,               \
        "Sets the period of idle programs' turns. At zero, programs move only when asked.")        \
    ROW(PM_MOVE_INSPECT, pm_move_inspect, FROM_ROOT, TAKES(pm_target), NONE, FILLS(seeds), NONE,   \
        "Writes a program's `struct pm_seeds`. It needs `inspect=on`.")                            \
    ROW(PM_POWER_OFF, pm_power_off, FROM_ROOT, NONE, NONE, NONE, NONE,                             \
        "Ends every process, saves the disk and turns the machine off.")                           \
    ROW(PM_SIGNAL_GROUP, pm_signal_group, SENT(FROM(TTY) | FROM(VFS)), TAKES(pm_signal_group),     \
        NONE, NONE, NONE,                                                                          \
        "Signals a group for its terminal.")                                                       \
    ROW(PM_ENDPOINT, pm_endpoint, FROM(ATTEST), TAKES(pm_measured), NONE, FILLS(seeds), NONE,      \
        "Returns the endpoint of a process that is to be measured, and its `struct pm_seeds`. "    \
        "Its code then stays where it is until PM_MEASURED, or for a minute.")                     \
    ROW(PM_MEASURED, pm_measurement_over, FROM(ATTEST), NONE, NONE, NONE, NONE,                    \
        "Lets that process move again.")                                                           \
    ROW(PM_PLAN, pm_plan, FROM(ATTEST), TAKES(pm_plan), GIVES(pm_layout), READS(path),             \
        CHANGES(functions),                                                                        \
        "Draws the layout that an `--asr` program gets at the process's next exec. Each 32-bit "   \
        "word names a function by its rank in the file, and becomes its offset.")
/* clang-format on */
DECLARE_PROTOCOL(PM, pm);

#endif
