/*
 * Sleeps, interval timers and the CPU limit, on pm's one kernel timer. A process with any of them
 * is in a list, sorted by a time that is no later than the first of them. Waking early is harmless,
 * so a sleep that a signal ended need not leave the list.
 */
#include "servers/pm/pm.h"

#define SECOND_NS 1000000000UL

/* Keeps a process from making pm spin, and bounds how far a CPU timer overshoots. */
#define SHORTEST_INTERVAL_NS  1000000UL
#define SHORTEST_CPU_CHECK_NS 10000000UL

static struct process *first;
static struct process *last;
static uint64_t rested_ns; /* no timer fires before this */

static uint64_t smaller(uint64_t left, uint64_t right)
{
    return left < right ? left : right;
}

static uint64_t larger(uint64_t left, uint64_t right)
{
    return left > right ? left : right;
}

static uint64_t later_by(uint64_t time, uint64_t duration)
{
    return time + smaller(duration, PM_FOREVER - time);
}

static void leave_list(struct process *process)
{
    struct process *before = process->previous_to_wake;
    struct process *after = process->next_to_wake;
    *(before != NULL ? &before->next_to_wake : &first) = after;
    *(after != NULL ? &after->previous_to_wake : &last) = before;
    process->previous_to_wake = NULL;
    process->next_to_wake = NULL;
    process->wake_ns = 0;
}

/* Searches from the end, where most new deadlines belong. */
static void join_list(struct process *process, uint64_t wake_ns)
{
    struct process *before = last;
    while (before != NULL && before->wake_ns > wake_ns) {
        before = before->previous_to_wake;
    }
    struct process *after = before != NULL ? before->next_to_wake : first;
    *(before != NULL ? &before->next_to_wake : &first) = process;
    *(after != NULL ? &after->previous_to_wake : &last) = process;
    process->previous_to_wake = before;
    process->next_to_wake = after;
    process->wake_ns = wake_ns;
}

static uint64_t expiry(const struct process *process, enum pm_timer_kind kind)
{
    uint64_t expiry_ns = process->timers[kind].expiry_ns;
    return expiry_ns == 0 ? PM_FOREVER : expiry_ns;
}

static uint64_t seconds_to_ns(uint64_t seconds)
{
    return seconds >= PM_FOREVER / SECOND_NS ? PM_FOREVER : seconds * SECOND_NS;
}

/* The earliest that a CPU deadline can pass: if the process runs all the time until then. */
static uint64_t next_cpu_check(const struct process *process)
{
    uint64_t deadline = seconds_to_ns(process->limits[RLIMIT_CPU].soft);
    deadline = smaller(deadline, expiry(process, PM_TIMER_VIRTUAL));
    deadline = smaller(deadline, expiry(process, PM_TIMER_PROFILE));
    if (deadline == PM_FOREVER) {
        return PM_FOREVER;
    }
    uint64_t left = deadline - smaller(deadline, resource_cpu_ns(process));
    return later_by(kernel_clock(), larger(left, SHORTEST_CPU_CHECK_NS));
}

static uint64_t next_wake(const struct process *process)
{
    if (!process_is_alive(process)) {
        return PM_FOREVER;
    }
    uint64_t wake_ns = smaller(expiry(process, PM_TIMER_REAL), next_cpu_check(process));
    if (process->held == HELD_SIGNAL_WAIT) {
        wake_ns = smaller(wake_ns, process->signal_wait.deadline_ns);
    }
    return wake_ns;
}

/* Follows any change that may bring one of the process's deadlines forward, and its death. */
void timer_update(struct process *process)
{
    if (process->wake_ns != 0) {
        leave_list(process);
    }
    uint64_t wake_ns = next_wake(process);
    if (wake_ns != PM_FOREVER) {
        join_list(process, wake_ns);
        if (process == first) {
            kernel_timer_set(larger(wake_ns, rested_ns));
        }
    }
}

/* Expiries that were missed count as one. */
static void check_timer(struct process *process, enum pm_timer_kind kind, uint64_t now, int signal)
{
    struct interval_timer *timer = &process->timers[kind];
    if (expiry(process, kind) > now) {
        return;
    }
    if (timer->interval_ns == 0) {
        timer->expiry_ns = 0;
    } else {
        uint64_t interval_ns = larger(timer->interval_ns, SHORTEST_INTERVAL_NS);
        uint64_t late_ns = (now - timer->expiry_ns) % interval_ns;
        timer->expiry_ns = later_by(now - late_ns, interval_ns);
    }
    signal_from_system(process, signal);
}

/* Past the soft limit, SIGXCPU comes once a second until the hard one. */
static void check_cpu_limit(struct process *process, uint64_t cpu_ns)
{
    struct limit *limit = &process->limits[RLIMIT_CPU];
    if (cpu_ns >= seconds_to_ns(limit->hard)) {
        signal_from_system(process, SIGKILL);
    } else if (cpu_ns >= seconds_to_ns(limit->soft)) {
        limit->soft++;
        signal_from_system(process, SIGXCPU);
    }
}

static void wake(struct process *process, uint64_t now)
{
    if (process->held == HELD_SIGNAL_WAIT && process->signal_wait.deadline_ns <= now) {
        process_answer(process, -EAGAIN, NULL);
    }
    uint64_t cpu_ns = resource_cpu_ns(process);
    check_timer(process, PM_TIMER_REAL, now, SIGALRM);
    check_timer(process, PM_TIMER_VIRTUAL, cpu_ns, SIGVTALRM);
    check_timer(process, PM_TIMER_PROFILE, cpu_ns, SIGPROF);
    check_cpu_limit(process, cpu_ns);
    timer_update(process);
}

void timer_expire(void)
{
    uint64_t now = kernel_clock();
    while (first != NULL && first->wake_ns <= now) {
        wake(first, now);
    }
    /* pm outranks rm and every program, and enough fast timers would keep it busy for ever. */
    uint64_t end = kernel_clock();
    rested_ns = end + (end - now);
    kernel_timer_set(first == NULL ? 0 : larger(first->wake_ns, rested_ns));
}

int64_t timer_request(struct process *caller, const struct pm_timer *timer, struct pm_timer *old)
{
    if (timer->kind >= PM_TIMER_KINDS) {
        return -EINVAL;
    }
    struct interval_timer *current = &caller->timers[timer->kind];
    uint64_t now = timer->kind == PM_TIMER_REAL ? kernel_clock() : resource_cpu_ns(caller);
    old->interval_ns = current->interval_ns;
    if (current->expiry_ns != 0) {
        /* Zero would say that it is off. */
        old->remaining_ns = current->expiry_ns > now ? current->expiry_ns - now : 1;
    }
    if (timer->is_change) {
        bool is_off = timer->remaining_ns == 0;
        current->expiry_ns = is_off ? 0 : later_by(now, timer->remaining_ns);
        current->interval_ns = is_off ? 0 : timer->interval_ns;
        timer_update(caller);
    }
    return 0;
}
