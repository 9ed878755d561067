/*
 * The timers of timer_create. Each has at most one signal queued; expiries that come before it is
 * taken are counted, and become that signal's overrun. A child has none of its parent's timers, and
 * exec deletes them. timer.c decides when they are looked at.
 */
#include "servers/pm/pm.h"

#include <stdlib.h>
#include <sys/param.h>

/* So that pm stays small enough to move: past one each, users' processes share one limit. */
#define SHARED_TIMERS 2048

static uint32_t timer_count;

static struct created_timer **find(struct process *process, int32_t id)
{
    struct created_timer **link = &process->created_timers;
    while (*link != NULL && (*link)->id != id) {
        link = &(*link)->next;
    }
    return link;
}

static bool has_room(const struct process *process)
{
    unsigned count = 0;
    for (const struct created_timer *timer = process->created_timers; timer; timer = timer->next) {
        count++;
    }
    bool is_root = process->credentials.user.real == ROOT_USER;
    return count < PM_CREATED_TIMERS && (count == 0 || timer_count < SHARED_TIMERS || is_root);
}

/* IDs rise, so that a deleted timer's is refused, and not taken for a new one's. */
static int32_t fresh_id(struct process *process)
{
    int32_t id = process->last_timer_id;
    do {
        id = id < PM_TIMER_KINDS || id == INT32_MAX ? PM_TIMER_KINDS : id + 1;
    } while (*find(process, id) != NULL);
    process->last_timer_id = id;
    return id;
}

int64_t serve_pm_timer_create(struct thread *thread, const struct pm_new_timer *request)
{
    struct process *caller = thread->process;
    if (request->clock >= PM_CLOCKS || request->signal < 0 || request->signal > PM_SIGNALS) {
        return -EINVAL;
    }
    const struct thread *counted = thread_sibling(thread, request->counted_thread);
    if (counted == NULL || thread_sibling(thread, request->target_thread) == NULL) {
        return -EINVAL;
    }
    struct created_timer *timer = has_room(caller) ? malloc(sizeof *timer) : NULL;
    if (timer == NULL) {
        return -EAGAIN;
    }
    int32_t id = fresh_id(caller);
    *timer = (struct created_timer){
        .next = caller->created_timers,
        .counted_thread = counted->id,
        .target_thread = request->target_thread,
        .value = request->value_is_id ? (uint64_t)id : request->value,
        .id = id,
        .signal = request->signal,
        .clock = (enum pm_clock)request->clock,
    };
    caller->created_timers = timer;
    timer_count++;
    return id;
}

/* NULL for the process, or for a thread that has ended. */
static struct thread *target_of(const struct process *process, const struct created_timer *timer)
{
    struct thread *thread = timer->target_thread != 0 ? thread_by_id(timer->target_thread) : NULL;

    return thread != NULL && thread->process == process ? thread : NULL;
}

static bool counts_cpu_time(const struct created_timer *timer)
{
    return timer->clock == PM_CLOCK_CPU || timer->clock == PM_CLOCK_THREAD_CPU;
}

/* One on the time of day runs on the kernel's clock, and serve_pm_set_time corrects it. */
static uint64_t read_clock(const struct process *process, const struct created_timer *timer)
{
    if (timer->clock == PM_CLOCK_THREAD_CPU) {
        return resource_thread_cpu_ns(timer->counted_thread);
    }
    return timer->clock == PM_CLOCK_CPU ? resource_cpu_ns(process) : kernel_clock();
}

static int64_t delete_timer(struct process *caller, int32_t id)
{
    struct created_timer **link = find(caller, id);
    struct created_timer *timer = *link;
    if (timer == NULL) {
        return -EINVAL;
    }
    signal_withdraw(caller, id, target_of(caller, timer));
    *link = timer->next;
    timer_count--;
    free(timer);
    return 0;
}

void created_timer_delete_all(struct process *process)
{
    while (process->created_timers != NULL) {
        delete_timer(process, process->created_timers->id);
    }
}

static void check(struct process *process, struct created_timer *timer)
{
    uint64_t expiries = timer_advance(&timer->time, read_clock(process, timer));
    struct thread *target = target_of(process, timer);
    if (timer->target_thread != 0 && target == NULL) {
        timer->signal = 0;
    }
    if (expiries == 0 || timer->signal == 0) {
        return;
    }
    bool is_queued = timer->expiries != 0;
    timer->expiries += expiries;
    struct pm_signal signal = {
        .value = timer->value, .number = timer->signal, .code = SI_TIMER, .status = timer->id};
    if (!is_queued && signal_send_to(process, target, &signal) != 0) {
        timer->expiries = 0;
    }
}

void created_timer_check_all(struct process *process)
{
    for (struct created_timer *timer = process->created_timers; timer; timer = timer->next) {
        check(process, timer);
    }
}

void created_timer_signal_taken(struct process *process, int32_t id)
{
    struct created_timer *timer = *find(process, id);
    if (timer == NULL || timer->expiries == 0) {
        return;
    }
    uint64_t overrun = timer->expiries - 1;
    /* A timer that fires once was set again since, and must still send its own signal. */
    if (timer->time.interval_ns != 0) {
        overrun += timer_advance(&timer->time, read_clock(process, timer));
    }
    timer->overrun = overrun < INT32_MAX ? (int32_t)overrun : INT32_MAX;
    timer->expiries = 0;
    timer_update(process);
}

/* A time before the boot has passed like any other, and zero would turn the timer off. */
static uint64_t shifted(uint64_t time_ns, int64_t earlier_ns)
{
    if (time_ns == 0 || time_ns >= INT64_MAX) {
        return time_ns;
    }
    return (int64_t)time_ns > earlier_ns ? time_ns - (uint64_t)earlier_ns : 1;
}

static int64_t time_of_boot(void)
{
    struct system_info system = {0};

    kernel_system_info(&system);
    return (int64_t)system.boot_time_ns;
}

int64_t serve_pm_set_time(struct thread *, const struct pm_time *wanted)
{
    int64_t before_ns = time_of_boot();

    /* That is in 2189, and leaves the clock room to run on. */
    if (wanted->time_ns > INT64_MAX / 4 * 3) {
        return -EINVAL;
    }
    kernel_time_of_day_set(wanted->time_ns);
    int64_t step_ns = time_of_boot() - before_ns;
    FOR_EACH_PROCESS (process) {
        for (struct created_timer *timer = process->created_timers; timer; timer = timer->next) {
            if (timer->clock == PM_CLOCK_TIME_OF_DAY && timer->is_absolute) {
                timer->time.expiry_ns = shifted(timer->time.expiry_ns, step_ns);
                timer_update(process);
            }
        }
    }
    return 0;
}

int64_t created_timer_request(struct process *caller, const struct pm_timer *request,
                              struct pm_timer *old)
{
    struct created_timer *timer = *find(caller, request->id);
    if (timer == NULL) {
        return -EINVAL;
    }
    old->overrun = timer->overrun;
    check(caller, timer);
    struct pm_timer wanted = *request;
    if (wanted.is_absolute && timer->clock == PM_CLOCK_TIME_OF_DAY) {
        wanted.remaining_ns = shifted(wanted.remaining_ns, time_of_boot());
    }
    timer->is_absolute = wanted.is_change ? wanted.is_absolute : timer->is_absolute;
    timer_exchange(&timer->time, read_clock(caller, timer), &wanted, old);
    return 0;
}

/* One that has no signal to send catches up when it is read, or when its last one is taken. */
static bool needs_waking(const struct created_timer *timer)
{
    return timer->signal != 0 && (timer->expiries == 0 || timer->time.interval_ns == 0);
}

/* On the kernel's clock. The earliest that a CPU timer can expire is if it counts all the while. */
static uint64_t due_time(const struct process *process, const struct created_timer *timer,
                         uint64_t now)
{
    uint64_t due = timer_due(&timer->time, counts_cpu_time(timer) ? 0 : now);

    if (!counts_cpu_time(timer) || due >= INT64_MAX) {
        return due;
    }
    uint64_t used = read_clock(process, timer);
    return now + MAX(due - MIN(due, used), SHORTEST_CPU_CHECK_NS);
}

uint64_t created_timer_first_due(const struct process *process, uint64_t now)
{
    uint64_t first = PM_FOREVER;

    for (const struct created_timer *timer = process->created_timers; timer; timer = timer->next) {
        uint64_t due = needs_waking(timer) ? due_time(process, timer, now) : PM_FOREVER;
        first = MIN(first, due);
    }
    return first;
}

int64_t serve_pm_timer_delete(struct thread *thread, const struct pm_timer_id *timer)
{
    struct process *caller = thread->process;
    return delete_timer(caller, timer->id);
}
