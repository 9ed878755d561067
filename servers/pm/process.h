/* The process table. A record lasts from fork until its parent has waited for it. */
#ifndef PM_PROCESS_H
#define PM_PROCESS_H

#include "interfaces/protocols/pm.h"

#include "servers/pm/thread.h"
#include <riffle/ipc.h>
#include <riffle/users.h>
#include <stdbool.h>
#include <sys/queue.h>
#include <sys/resource.h>
#include <sys/tree.h>

#define INIT_PID 1

enum life {
    LIFE_RUNNING,
    LIFE_STOPPED,
    LIFE_DYING, /* it runs no more, and exit_finish has yet to free what it holds */
    LIFE_ZOMBIE,
};

/* What wait has yet to report of a process. */
enum news {
    NEWS_ENDED,
    NEWS_STOPPED,
    NEWS_CONTINUED,
    NEWS_NONE,
};

/* See PM_RULE_AT_EXEC. */
struct id_at_exec {
    bool is_set;
    uint32_t id;
};

struct credentials {
    struct pm_ids user;
    struct pm_ids group;
    struct id_at_exec next_user;
    struct id_at_exec next_group;
    uint32_t group_count;
    uint32_t groups[PM_GROUPS];
};

struct limit {
    uint64_t soft;
    uint64_t hard;
};

struct interval_timer {
    uint64_t expiry_ns; /* on the timer's own clock; zero while it is off */
    uint64_t interval_ns;
};

/* From timer_create. At most one signal of each is queued. */
struct created_timer {
    struct created_timer *next;
    struct interval_timer time;
    int32_t counted_thread; /* see struct pm_new_timer */
    int32_t target_thread;
    bool is_absolute;
    uint64_t value;
    uint64_t expiries; /* that its queued signal stands for; zero if there is none */
    int32_t overrun;
    int32_t id;
    int32_t signal;
    enum pm_clock clock;
};

struct process {
    int32_t pid;
    int32_t process_group;
    int32_t session;
    endpoint_t endpoint; /* its first thread's, even after that has ended; none for a zombie */
    space_t space;
    enum life life;
    bool has_execed;
    uint32_t exec_count;
    int32_t niceness;
    LIST_HEAD(, thread) threads; /* those that have not ended */
    uint32_t extra_threads;      /* of those, all but the one with its endpoint */
    char name[PM_NAME_SIZE];
    uint64_t started_ns;
    uint64_t startup_address; /* of its struct pm_startup, in its own space */
    struct pm_seed seed;
    struct pm_seed planned_seed; /* of its next exec, if `has_plan` */
    bool has_plan;
    struct mobile *mobile; /* NULL unless it runs an --asr program */
    struct credentials credentials;
    struct limit limits[RLIM_NLIMITS];
    struct process_usage usage; /* as resource_measure last found it */
    struct process_usage children_usage;

    struct process *next_by_pid;
    struct process *parent; /* NULL for init alone */
    RB_HEAD(children, process) children;
    RB_ENTRY(process) among_siblings;
    enum news news; /* as family_refile last found it */
    struct group *group;
    LIST_ENTRY(process) in_group;
    bool counts_as_anchor;
    bool counts_as_stopped;
    struct user *user; /* the real one */
    LIST_ENTRY(process) of_user;
    struct queued_exec *queued_exec;
    struct thread *execing; /* whose request that is */
    struct process *next_dying;

    int32_t event_code; /* what wait has yet to report: a CLD_ code, or zero */
    int32_t event_status;

    struct pending pending;
    uint32_t queued_signals; /* its threads' too */

    struct interval_timer timers[PM_TIMER_KINDS];
    struct created_timer *created_timers;
    int32_t last_timer_id;
    uint64_t wake_ns; /* zero while it is not among timer.c's sleepers */
    RB_ENTRY(process) by_wake;
};

/* A zeroed record with a fresh ID, or NULL if there is no room for one. */
struct process *process_create(void);
void process_free(struct process *process);

/* One that no process, thread, group or session has. */
int32_t process_fresh_id(void);

struct process *process_by_pid(int32_t pid);
uint32_t process_count(void);

/* Every process, in no order: NULL gives the first, and the last gives NULL. */
struct process *process_next(const struct process *process);

#define FOR_EACH_PROCESS(name)                                                                     \
    for (struct process * (name) = process_next(NULL); (name) != NULL; (name) = process_next(name))

#define FOR_EACH_THREAD(name, process)                                                             \
    for (struct thread * (name) = LIST_FIRST(&(process)->threads); (name) != NULL;                 \
         (name) = LIST_NEXT(name, in_process))

struct pm_identity process_identity(const struct process *process);

static inline bool process_is_alive(const struct process *process)
{
    return process->life == LIFE_RUNNING || process->life == LIFE_STOPPED;
}

static inline bool process_is_root(const struct process *process)
{
    return process->credentials.user.effective == ROOT_USER;
}

#endif
