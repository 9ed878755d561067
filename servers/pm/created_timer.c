/*
 * The timers of timer_create. Each has at most one signal queued; expiries that come before it is
 * taken are counted, and become that signal's overrun. A child has none of its parent's timers, and
 * exec deletes them. timer.c decides when they are looked at.
 */
#include "servers/pm/pm.h"

#include <stdlib.h>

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

int64_t serve_pm_timer_create(struct process *caller, const struct pm_new_timer *request)
{
    if (request->clock >= PM_CLOCKS || request->signal < 0 || request->signal > PM_SIGNALS) {
        return -EINVAL;
    }
    struct created_timer *timer = has_room(caller) ? malloc(sizeof *timer) : NULL;
    if (timer == NULL) {
        return -EAGAIN;
    }
    int32_t id = fresh_id(caller);
    *timer = (struct created_timer){
        .next = caller->created_timers,
        .origin_ns = request->origin_ns,
        .value = request->value_is_id ? (uint64_t)id : request->value,
        .id = id,
        .signal = request->signal,
        .clock = (enum pm_clock)request->clock,
    };
    caller->created_timers = timer;
    timer_count++;
    return id;
}

static int64_t delete_timer(struct process *caller, int32_t id)
{
    struct created_timer **link = find(caller, id);
    struct created_timer *timer = *link;
    if (timer == NULL) {
        return -EINVAL;
    }
    signal_withdraw(caller, id);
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
    uint64_t expiries = timer_advance(&timer->time, timer_read_clock(process, timer->clock));
    if (expiries == 0 || timer->signal == 0) {
        return;
    }
    bool is_queued = timer->expiries != 0;
    timer->expiries += expiries;
    struct pm_signal signal = {
        .value = timer->value, .number = timer->signal, .code = SI_TIMER, .status = timer->id};
    if (!is_queued && signal_send(process, &signal) != 0) {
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
        overrun += timer_advance(&timer->time, timer_read_clock(process, timer->clock));
    }
    timer->overrun = overrun < INT32_MAX ? (int32_t)overrun : INT32_MAX;
    timer->expiries = 0;
    timer_update(process);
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
    if (wanted.is_absolute && wanted.remaining_ns != 0 && wanted.remaining_ns != PM_FOREVER) {
        /* A time before the boot has passed like any other, and zero would turn the timer off. */
        bool is_since_boot = wanted.remaining_ns > timer->origin_ns;
        wanted.remaining_ns = is_since_boot ? wanted.remaining_ns - timer->origin_ns : 1;
    }
    timer_exchange(&timer->time, timer_read_clock(caller, timer->clock), &wanted, old);
    return 0;
}

/* One that has no signal to send catches up when it is read, or when its last one is taken. */
static bool needs_waking(const struct created_timer *timer)
{
    return timer->signal != 0 && (timer->expiries == 0 || timer->time.interval_ns == 0);
}

uint64_t created_timer_first_due(const struct process *process, enum pm_clock clock, uint64_t now)
{
    uint64_t first = PM_FOREVER;
    for (const struct created_timer *timer = process->created_timers; timer; timer = timer->next) {
        if (timer->clock == clock && needs_waking(timer) && timer_due(&timer->time, now) < first) {
            first = timer_due(&timer->time, now);
        }
    }
    return first;
}

int64_t serve_pm_timer_delete(struct process *caller, const struct pm_timer_id *timer)
{
    return delete_timer(caller, timer->id);
}
