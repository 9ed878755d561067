#include "kernel/process/scheduler.h"
#include "kernel/calls.h"
#include "kernel/cpu.h"
#include "kernel/process/component.h"
#include "kernel/process/fault.h"
#include "kernel/process/timer.h"
#include "kernel/process/upcall.h"
#include "kernel/process/usage.h"

#define HANG_TICKS 500 /* of CPU time, in one handler of a component */

static struct queue ready[CLASS_COUNT];
static uint64_t tick = 1;
static endpoint_t borrower; /* an ordinary program that ranks as favoured for this tick */
static uint64_t next_loan;  /* a tick */

/*
 * A process that has run in this tick resumes its turn, and any other waits for one. So a program
 * loses nothing by calling a server, and can't keep the CPU by being in a server at each tick.
 */
static void enqueue(struct process *process)
{
    if (process->last_turn == tick) {
        queue_prepend(&ready[process->rank], process);
    } else {
        queue_append(&ready[process->rank], process);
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

void scheduler_hand_back(struct process *process)
{
    process->state = STATE_RUNNABLE;
    if (process->last_turn == tick) {
        cpu.current = process;
    } else {
        scheduler_wake(process);
    }
}

void scheduler_set_class(struct process *process, enum scheduling_class scheduling_class)
{
    process->scheduling_class = scheduling_class;
    process->rank = scheduling_class;
    if (may_run(process) && process->queue != NULL) {
        queue_leave(process);
        enqueue(process);
    }
}

static void yield(void)
{
    queue_append(&ready[cpu.current->rank], cpu.current);
    cpu.current = NULL;
}

int64_t serve_kernel_yield(struct process *)
{
    yield();
    return 0;
}

/*
 * A turn overruns when it asks a server for something long. The favoured then get as long again, so
 * no number of ordinary programs, whatever they call, can take over half of the CPU from them.
 */
static void lend_turn(uint64_t elapsed_ns)
{
    struct process *process = process_find(borrower);

    if (borrower != ENDPOINT_NONE) {
        borrower = ENDPOINT_NONE;
        next_loan = tick + elapsed_ns / TICK_NS;
    }
    if (process != NULL && process->rank != process->scheduling_class) {
        scheduler_set_class(process, process->scheduling_class);
    }
    process = tick >= next_loan ? queue_take(&ready[CLASS_ORDINARY]) : NULL;
    if (process != NULL) {
        borrower = process->endpoint;
        process->rank = CLASS_FAVOURED;
        queue_prepend(&ready[CLASS_FAVOURED], process);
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
        yield();
    }
    lend_turn(elapsed_ns);
}

static struct process *most_urgent(struct process *running)
{
    unsigned limit = running != NULL ? running->rank : CLASS_COUNT;

    for (unsigned rank = 0; rank < limit; rank++) {
        if (ready[rank].first != NULL) {
            if (running != NULL) {
                enqueue(running);
            }
            return queue_take(&ready[rank]);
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
