#include "kernel/move/move.h"
#include "kernel/arch/x86_64/clock.h"
#include "kernel/arch/x86_64/paging.h"
#include "kernel/calls.h"
#include "kernel/cpu.h"
#include "kernel/ipc/ipc.h"
#include "kernel/memory/bulk.h"
#include "kernel/memory/copy.h"
#include "kernel/move/move_memory.h"
#include "kernel/process/component.h"
#include "kernel/process/scheduler.h"
#include <string.h>

/* Of time-outs. Together they outlast a callee that hangs, or that waits to be restarted. */
#define TIMEOUTS_TO_FREEZE 2

/* The one move that is under way. */
static struct process *old;
static struct process *successor;
static endpoint_t manager;
static uint64_t early_callees;
static uint64_t timeout;
static uint64_t freeze_deadline;
static struct move_report report;
static bool has_report;

/* Before the freeze the new instance reserves its heap, even if the old one provides that. */
static void let_prepare(void)
{
    successor->component->rights.callees = early_callees;
    successor->component->busy_ticks = 0;
    scheduler_set_class(successor, successor->component->rights.scheduling_class);
    move_memory_lend();
}

int64_t serve_kernel_move_publish(struct process *caller, virtual_t root)
{
    caller->component->root = root;
    return 0;
}

int64_t serve_kernel_move_begin(struct process *caller, endpoint_t endpoint,
                                virtual_t start_address, uint64_t timeout_ns, uint64_t callees)
{
    struct process *process = process_find(endpoint);
    const struct rights rights = {.kernel = RIGHT_SUCCESSOR,
                                  .scheduling_class = caller->scheduling_class};
    struct process_start start;

    if (successor != NULL || has_report) {
        return -EBUSY;
    }
    if (process == NULL || process->component == NULL || process->is_stopped) {
        return -ESRCH;
    }
    if (process->component->root == 0) {
        return -EAGAIN;
    }
    int result = process_read_start(start_address, POOL_COMPONENTS, &start);
    if (result != 0) {
        return result;
    }
    successor =
        component_start(SUCCESSOR_SLOT, COMPONENT_SLOTS, process->component->name, &rights, &start);
    if (successor == NULL) {
        return -ENOMEM;
    }
    successor->supervisor = ENDPOINT_NONE;
    old = process;
    manager = caller->endpoint;
    early_callees = callees;
    timeout = smaller(timeout_ns, UINT64_MAX / (TIMEOUTS_TO_FREEZE + 1));
    memset(&report, 0, sizeof report);
    report.began_ns = clock_now();
    paging_set_view(successor->space, old->space);
    let_prepare();
    return 0;
}

int64_t serve_kernel_move_source(struct process *, virtual_t address)
{
    struct move_source source = {.root = old->component->root,
                                 .bulk_count = old->component->bulk_count};

    memcpy(source.bulk, old->component->bulk, source.bulk_count * sizeof source.bulk[0]);
    return copy_out(address, &source, sizeof source);
}

void move_reach_loop(void)
{
    old->component->should_freeze = false;
    old->state = STATE_FROZEN;
    report.frozen_ns = clock_now();
    successor->component->rights.callees = 0;
    successor->component->busy_ticks = 0;
    scheduler_set_class(successor, old->component->rights.scheduling_class);
    successor->registers.rax = 0;
    scheduler_wake(successor);
}

/* The old instance is not stuck while it, or a callee that it waits for, gets on with its work. */
static void note_progress(const struct process *worker)
{
    for (const struct process *process = old; process != NULL; process = process->callee) {
        if (process == worker) {
            freeze_deadline = clock_now() + TIMEOUTS_TO_FREEZE * timeout;
        }
    }
}

int64_t serve_kernel_progress(struct process *caller)
{
    caller->component->busy_ticks = 0;
    note_progress(caller);
    return 0;
}

int64_t serve_kernel_move_freeze(struct process *)
{
    if (old->state == STATE_FROZEN) {
        return -EINVAL;
    }
    move_memory_end_loan();
    successor->state = STATE_FREEZING;
    old->component->should_freeze = true;
    note_progress(old);
    if (old->state == STATE_RECEIVING) {
        move_reach_loop();
    }
    return RESULT_LATER;
}

static void thaw(void)
{
    old->component->should_freeze = false;
    if (old->state == STATE_FROZEN) {
        old->state = STATE_RECEIVING;
        ipc_poke(old);
    }
}

int64_t serve_kernel_move_thaw(struct process *)
{
    thaw();
    report.frozen_ns = 0;
    let_prepare();
    return 0;
}

/* Drops the successor's process, whose space by now is that of whichever instance lost. */
static void finish(enum move_outcome outcome)
{
    struct process *receiver = process_find(manager);

    move_memory_end_loan();
    report.outcome = outcome;
    report.spare_space = successor->space->handle;
    report.ended_ns = clock_now();
    has_report = true;
    ipc_abandon(successor);
    process_free(successor);
    if (receiver != NULL) {
        receiver->component->move_ended = old->endpoint;
        ipc_poke(receiver);
    }
    successor = NULL;
    old = NULL;
}

int64_t serve_kernel_move_commit(struct process *, virtual_t address)
{
    struct space *old_space = old->space;
    struct space *new_space = successor->space;
    struct move_commit commit;

    if (old->state != STATE_FROZEN) {
        return -EINVAL;
    }
    int result = copy_in(&commit, address, sizeof commit);
    if (result == 0) {
        result = bulk_move(old, new_space, commit.bulk_addresses);
    }
    if (result != 0) {
        return result;
    }
    /* The process stays, with all that refers to it. What it runs is exchanged. */
    paging_set_view(new_space, NULL);
    old->space = new_space;
    successor->space = old_space;
    old->registers = successor->registers;
    old->registers.rax = 0;
    old->component->root = commit.root;
    fpu_reset(old);
    scheduler_wake(old);
    report.statistics = commit.statistics;
    finish(MOVE_COMMITTED);
    return RESULT_LATER;
}

void move_roll_back(enum move_outcome outcome, const char *reason)
{
    memcpy(report.reason, reason, smaller(strlen(reason), sizeof report.reason - 1));
    report.registers = successor->registers;
    paging_set_view(successor->space, NULL);
    thaw();
    finish(outcome);
}

void move_lose(const struct process *process)
{
    if (process == old) {
        move_roll_back(MOVE_LOST, "");
    }
    (void)move_memory_claim(process, 0);
}

/*
 * Only the time that the successor itself has run counts against it. An old instance that computes
 * has its own watchdog. One that waits would hold up every move.
 */
void move_check_deadline(uint64_t now_ns)
{
    if (successor == NULL) {
        return;
    }
    if (successor->component->busy_ticks * TICK_NS > timeout) {
        move_roll_back(MOVE_TIMED_OUT, "");
    } else if (successor->state == STATE_FREEZING && old->state != STATE_RUNNABLE &&
               now_ns > freeze_deadline) {
        move_roll_back(MOVE_FAILED, "the old instance is stuck in a call");
    }
}

int64_t serve_kernel_move_report(struct process *, virtual_t address)
{
    if (!has_report) {
        return -ENOENT;
    }
    has_report = false;
    return copy_out(address, &report, sizeof report);
}
