/* A woken process watches nothing, so a queue may be freed as soon as it has been woken. */
#include "wait.h"

#include "file.h"
#include "process.h"
#include "quota.h"

#include <errno.h>
#include <stdlib.h>

static struct wait_queue woken;
static struct wait_queue timed; /* in the order of the deadlines */
static uint64_t timer_ns;       /* no later than any deadline in `timed`; zero if it is not set */

/* A `previous` of NULL puts it first. */
static void join_after(struct watch *previous, struct watch *watch, struct process *process,
                       struct wait_queue *queue)
{
    struct watch *next = previous ? previous->next : queue->first;
    *watch = (struct watch){.process = process, .queue = queue, .next = next, .previous = previous};
    *(previous ? &previous->next : &queue->first) = watch;
    *(next ? &next->previous : &queue->last) = watch;
}

static void join(struct watch *watch, struct process *process, struct wait_queue *queue)
{
    join_after(queue->last, watch, process, queue);
}

static void leave(struct watch *watch)
{
    if (!watch->queue) {
        return;
    }
    if (watch->previous) {
        watch->previous->next = watch->next;
    } else {
        watch->queue->first = watch->next;
    }
    if (watch->next) {
        watch->next->previous = watch->previous;
    } else {
        watch->queue->last = watch->previous;
    }
    *watch = (struct watch){.queue = NULL};
}

static void leave_all(struct wait *wait)
{
    while (wait->watch_count > 0) {
        leave(&wait->watches[--wait->watch_count]);
    }
    leave(&wait->schedule);
}

void wait_release(struct process *process)
{
    struct wait *wait = &process->wait;
    quota_return(QUOTA_SLOTS, wait->watch_capacity, wait->watch_payer);
    free(wait->watches);
    wait->watches = NULL;
    wait->watch_capacity = 0;
    wait->watch_payer = 0;
}

int wait_reserve(struct process *process, uint32_t count)
{
    struct wait *wait = &process->wait;
    if (count <= wait->watch_capacity) {
        return 0;
    }
    /* A single watch is free, so that a user at the quota can still wait in a read. */
    uint32_t payer = 0;
    struct watch *watches = calloc(count, sizeof *watches);
    if (!watches || (count > 1 && !quota_take(QUOTA_SLOTS, count, &payer))) {
        free(watches);
        return -ENOMEM;
    }
    wait_release(process);
    wait->watch_payer = payer;
    wait->watches = watches;
    wait->watch_capacity = count;
    return 0;
}

void wait_watch(struct process *process, struct wait_queue *queue)
{
    struct wait *wait = &process->wait;
    join(&wait->watches[wait->watch_count++], process, queue);
}

int64_t wait_on(struct process *process, struct wait_queue *queue)
{
    uint64_t expires_ns = process->wait.expires_ns;
    int error = expires_ns && expires_ns <= kernel_clock() ? -EAGAIN : wait_reserve(process, 1);
    if (error) {
        return error;
    }
    wait_watch(process, queue);
    if (expires_ns) {
        wait_set_deadline(process, expires_ns);
    }
    return REPLY_LATER;
}

void wait_limit(struct process *process, uint64_t duration_ns)
{
    if (!process->wait.expires_ns) {
        process->wait.expires_ns = kernel_clock() + duration_ns;
    }
}

static void arm_timer(uint64_t deadline_ns)
{
    if (timer_ns == 0 || deadline_ns < timer_ns) {
        timer_ns = deadline_ns;
        kernel_timer_set(deadline_ns);
    }
}

/* Searches from both ends, since a new deadline is mostly among the nearest or the farthest. */
static struct watch *last_due_by(uint64_t deadline_ns)
{
    struct watch *early = timed.first;
    struct watch *late = timed.last;
    for (; late && late->process->wait.deadline_ns > deadline_ns; late = late->previous) {
        if (early->process->wait.deadline_ns > deadline_ns) {
            return early->previous;
        }
        early = early->next;
    }
    return late;
}

void wait_set_deadline(struct process *process, uint64_t deadline_ns)
{
    process->wait.deadline_ns = deadline_ns;
    join_after(last_due_by(deadline_ns), &process->wait.schedule, process, &timed);
    arm_timer(deadline_ns);
}

void wait_end(struct process *process)
{
    struct wait *wait = &process->wait;
    leave_all(wait);
    if (wait->opening) {
        file_release(wait->opening);
    }
    wait->opening = NULL;
    wait->is_held = false;
    wait->written = 0;
    wait->started_ns = 0;
    wait->expires_ns = 0;
    wait->lock_owner = ENDPOINT_NONE;
}

static void wake(struct process *process)
{
    leave_all(&process->wait);
    process->wait.lock_owner = ENDPOINT_NONE;
    join(&process->wait.schedule, process, &woken);
}

void wait_wake(struct wait_queue *queue)
{
    while (queue->first) {
        wake(queue->first->process);
    }
}

void wait_wake_overdue(void)
{
    uint64_t now = kernel_clock();
    timer_ns = 0;
    while (timed.first && timed.first->process->wait.deadline_ns <= now) {
        wake(timed.first->process);
    }
    if (timed.first) {
        arm_timer(timed.first->process->wait.deadline_ns);
    }
}

struct process *wait_take_woken(void)
{
    if (!woken.first) {
        return NULL;
    }
    struct process *process = woken.first->process;
    leave(woken.first);
    return process;
}
