/* A woken process watches nothing, so a queue may be freed as soon as it has been woken. */
#include "wait.h"

#include "lib/order.h"
#include "process.h"
#include "quota.h"
#include "servers/vfs/files/file.h"
#include "servers/vfs/files/long_transfer.h"
#include "servers/vfs/locks/lock.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static struct wait_queue woken;
static struct wait_queue paused; /* until a slice */
static RB_HEAD(deadlines, process) timed;
static uint64_t timer_ns; /* no later than any deadline in `timed`; zero if it is not set */

static int compare(const struct process *first, const struct process *second)
{
    int order = ORDER(first->wait.deadline_ns, second->wait.deadline_ns);
    return order ? order : ORDER(first->endpoint, second->endpoint);
}

RB_GENERATE_STATIC(deadlines, process, wait.by_deadline, compare)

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

static void leave_all(struct process *process)
{
    struct wait *wait = &process->wait;
    while (wait->watch_count > 0) {
        leave(&wait->watches[--wait->watch_count]);
    }
    leave(&wait->schedule);
    if (wait->deadline_ns != 0) {
        RB_REMOVE(deadlines, &timed, process);
        wait->deadline_ns = 0;
        memset(&wait->by_deadline, 0, sizeof wait->by_deadline);
    }
}

static void pass_turn_on(struct wait *wait)
{
    struct wait_queue *line = wait->turn;
    wait->turn = NULL;
    if (line) {
        wait_wake_first(line);
    }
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
    bool keeps_its_place = wait->turn == queue;
    if (keeps_its_place) {
        wait->turn = NULL;
    }
    pass_turn_on(wait);
    join_after(keeps_its_place ? NULL : queue->last, &wait->watches[wait->watch_count++], process,
               queue);
}

bool wait_is_watching(const struct process *process)
{
    return process->wait.watch_count > 0;
}

int64_t wait_for_slice(struct process *process)
{
    pass_turn_on(&process->wait);
    join(&process->wait.schedule, process, &paused);
    return REPLY_LATER;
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

void wait_arm_timer(uint64_t deadline_ns)
{
    if (timer_ns == 0 || deadline_ns < timer_ns) {
        timer_ns = deadline_ns;
        kernel_timer_set(deadline_ns);
    }
}

void wait_set_deadline(struct process *process, uint64_t deadline_ns)
{
    process->wait.deadline_ns = deadline_ns;
    RB_INSERT(deadlines, &timed, process);
    wait_arm_timer(deadline_ns);
}

void wait_end(struct process *process)
{
    struct wait *wait = &process->wait;
    leave_all(process);
    if (wait->is_held) {
        pass_turn_on(wait);
        lock_line_leave(process);
        free(wait->spelling);
        wait->spelling = NULL;
    }
    if (wait->long_file) {
        long_transfer_end(process);
    }
    if (wait->opening) {
        file_release(wait->opening);
    }
    wait->opening = NULL;
    wait->is_held = false;
    wait->written = 0;
    wait->started_ns = 0;
    wait->progress = 0;
    wait->save_error = 0;
    wait->expires_ns = 0;
    wait->ignores_signals = false;
    wait->has_signal = false;
    wait->awaits_cleanup = false;
}

void wait_wake_process(struct process *process)
{
    leave_all(process);
    join(&process->wait.schedule, process, &woken);
}

void wait_wake(struct wait_queue *queue)
{
    while (queue->first) {
        wait_wake_process(queue->first->process);
    }
}

void wait_wake_first(struct wait_queue *line)
{
    if (line->first) {
        struct process *process = line->first->process;
        wait_wake_process(process);
        process->wait.turn = line;
    }
}

void wait_wake_overdue(void)
{
    uint64_t now = kernel_clock();
    timer_ns = 0;
    for (struct process *first; (first = RB_MIN(deadlines, &timed));) {
        if (first->wait.deadline_ns > now) {
            wait_arm_timer(first->wait.deadline_ns);
            return;
        }
        wait_wake_process(first);
    }
}

void wait_wake_paused(void)
{
    if (paused.first) {
        wait_wake_process(paused.first->process);
    }
}

bool wait_needs_slice(void)
{
    return paused.first || woken.first;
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
