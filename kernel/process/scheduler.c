#include "kernel/process/scheduler.h"
#include "kernel/cpu.h"
#include "kernel/process/component.h"
#include "kernel/process/fault.h"
#include "kernel/process/timer.h"
#include "kernel/process/upcall.h"
#include "kernel/process/usage.h"

#define HANG_TICKS 500 /* of CPU time, in one handler of a component */

static struct queue ready[PRIORITY_USER + 1];
static uint64_t tick = 1;
static endpoint_t borrower; /* a user's program that ranks with root's for this tick */
static uint64_t next_loan;  /* a tick */

/*
 * A process that has run in this tick resumes its turn, and any other waits for one. So a program
 * loses nothing by calling a server, and can't keep the CPU by being in a server at each tick.
 */
static void enqueue(struct process *process)
{
    if (process->last_turn == tick) {
        queue_prepend(&ready[process->priority], process);
    } else {
        queue_append(&ready[process->priority], process);
    }
}

static bool may_run(const struct process *process)
{
    return process->state == STATE_RUNNABLE && !process->is_stopped && !process->is_held;
}

void scheduler_wake(struct process *process)
{
    process->state = STATE_RUNNABLE;
    if (may_run(process) && process != cpu.current) {
        enqueue(process);
    }
}

void scheduler_hand_over(struct process *process)
{
    process->state = STATE_RUNNABLE;
    process->last_turn = tick;
    cpu.current = process;
}

void scheduler_set_priority(struct process *process, enum priority priority)
{
    process->priority = priority;
    if (may_run(process) && process->queue != NULL) {
        queue_leave(process);
        enqueue(process);
    }
}

void scheduler_yield(void)
{
    queue_append(&ready[cpu.current->priority], cpu.current);
    cpu.current = NULL;
}

/*
 * A turn overruns when it asks a server for something long. Root then gets as long again, so no
 * number of users' programs, whatever they call, can take over half of the CPU from it.
 */
static void lend_turn(uint64_t elapsed_ns)
{
    struct process *process = process_find(borrower);

    if (borrower != ENDPOINT_NONE) {
        borrower = ENDPOINT_NONE;
        next_loan = tick + elapsed_ns / TICK_NS;
    }
    if (process != NULL && process->user != 0) {
        scheduler_set_priority(process, PRIORITY_USER);
    }
    process = tick >= next_loan ? queue_take(&ready[PRIORITY_USER]) : NULL;
    if (process != NULL) {
        borrower = process->endpoint;
        process->priority = PRIORITY_PROGRAM;
        queue_prepend(&ready[PRIORITY_PROGRAM], process);
    }
}

void scheduler_tick(uint64_t elapsed_ns)
{
    tick++;
    if (cpu.current != NULL) {
        usage_charge(cpu.current, elapsed_ns);
        if (cpu.current->component != NULL && ++cpu.current->component->busy_ticks == HANG_TICKS) {
            fault_raise(cpu.current, (struct fault){.kind = FAULT_HUNG});
        }
    }
    if (cpu.current != NULL && may_run(cpu.current)) {
        scheduler_yield();
    }
    lend_turn(elapsed_ns);
}

static struct process *most_urgent(struct process *running)
{
    unsigned limit = running != NULL ? running->priority : PRIORITY_USER + 1;

    for (unsigned priority = 0; priority < limit; priority++) {
        if (ready[priority].first != NULL) {
            if (running != NULL) {
                enqueue(running);
            }
            return queue_take(&ready[priority]);
        }
    }
    return running;
}

struct process *scheduler_choose(void)
{
    for (;;) {
        cpu.current = most_urgent(cpu.current != NULL && may_run(cpu.current) ? cpu.current : NULL);
        if (cpu.current == NULL) {
            if (!timer_give_slices()) {
                return NULL;
            }
            continue;
        }
        cpu.current->last_turn = tick;
        if (!upcall_is_due(cpu.current)) {
            return cpu.current;
        }
        upcall_deliver(cpu.current);
    }
}
