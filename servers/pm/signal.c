/*
 * Pending signals, and what becomes of them. pm carries out default actions itself, and interrupts
 * a process that has a handler to run; libc then takes the signal. After each request here, every
 * pending signal of a running process is blocked, or else that process has been interrupted.
 */
#include "servers/pm/pm.h"

#include <stdlib.h>

/* So that pm stays small enough to move: past a few each, users' processes share one limit. */
#define OWN_ENTRIES    4
#define SHARED_ENTRIES 4096

#define STOP_SIGNALS                                                                               \
    (PM_SIGNAL_BIT(SIGSTOP) | PM_SIGNAL_BIT(SIGTSTP) | PM_SIGNAL_BIT(SIGTTIN) |                    \
     PM_SIGNAL_BIT(SIGTTOU))

static uint32_t entry_count;

/* A process that has made its state unreadable gets the default for everything. */
struct pm_signal_state signal_state(const struct process *process)
{
    struct pm_signal_state state;
    uint64_t address = process->startup_address + offsetof(struct pm_startup, signals);
    if (kernel_space_read(process->space, address, &state, sizeof state) != 0) {
        return (struct pm_signal_state){0};
    }
    state.blocked &= ~PM_UNBLOCKABLE;
    state.caught &= ~PM_UNBLOCKABLE;
    state.ignored &= ~(PM_UNBLOCKABLE | state.caught);
    return state;
}

/* Lets the process see what is pending, so that it calls pm when it unblocks any of it. */
void signal_publish(struct process *process)
{
    uint64_t address = process->startup_address + offsetof(struct pm_startup, signals.pending);
    if (process->published_pending != process->pending &&
        kernel_space_write(process->space, address, &process->pending, sizeof(uint64_t)) == 0) {
        process->published_pending = process->pending;
    }
}

static int lowest_signal(uint64_t signals)
{
    return __builtin_ctzl(signals) + 1;
}

/*
 * Standard signals merge, and real-time ones queue. So does a created timer's, which has room for
 * as long as the timer exists. Only sigqueue can fail for lack of room: any other signal then
 * becomes pending without its details.
 */
static int enqueue(struct process *process, const struct pm_signal *signal)
{
    uint64_t bit = PM_SIGNAL_BIT(signal->number);
    bool is_real_time = signal->number >= SIGRTMIN;
    bool is_timer = signal->code == SI_TIMER;
    if (!is_real_time && !is_timer && (process->pending & bit)) {
        process->unqueued |= bit;
        return 0;
    }
    struct queued_signal *entry = NULL;
    bool has_room = process->queue_length < OWN_ENTRIES || entry_count < SHARED_ENTRIES ||
                    process->credentials.user.real == ROOT_USER;
    if (is_timer || (has_room && (!is_real_time || process->queue_length < PM_QUEUED_SIGNALS))) {
        entry = malloc(sizeof *entry);
    }
    if (entry != NULL) {
        *entry = (struct queued_signal){.signal = *signal};
        struct queued_signal **link = &process->queue;
        while (*link != NULL) {
            link = &(*link)->next;
        }
        *link = entry;
        process->queue_length++;
        entry_count++;
    } else if (signal->code == SI_QUEUE || is_timer) {
        return -EAGAIN;
    } else {
        process->unqueued |= bit;
    }
    process->pending |= bit;
    return 0;
}

static struct queued_signal **find(struct queued_signal **link, int number)
{
    while (*link != NULL && (*link)->signal.number != number) {
        link = &(*link)->next;
    }
    return link;
}

static void remove_entry(struct process *process, struct queued_signal **link)
{
    struct queued_signal *entry = *link;
    *link = entry->next;
    if (*find(&process->queue, entry->signal.number) == NULL) {
        process->pending &= ~PM_SIGNAL_BIT(entry->signal.number);
    }
    process->queue_length--;
    entry_count--;
    free(entry);
}

/* Takes the oldest instance of the lowest pending signal of a set. There must be one. */
static struct pm_signal dequeue(struct process *process, uint64_t signals)
{
    int number = lowest_signal(process->pending & signals);
    process->unqueued &= ~PM_SIGNAL_BIT(number);
    struct queued_signal **link = find(&process->queue, number);
    if (*link == NULL) {
        process->pending &= ~PM_SIGNAL_BIT(number);
        return (struct pm_signal){.number = number, .code = SI_USER};
    }
    struct pm_signal signal = (*link)->signal;
    remove_entry(process, link);
    if (signal.code == SI_TIMER) {
        created_timer_signal_taken(process, signal.status);
    }
    return signal;
}

void signal_withdraw(struct process *process, int32_t timer_id)
{
    for (struct queued_signal **link = &process->queue; *link != NULL; link = &(*link)->next) {
        if ((*link)->signal.code == SI_TIMER && (*link)->signal.status == timer_id) {
            remove_entry(process, link);
            process->pending |= process->unqueued;
            signal_publish(process);
            return;
        }
    }
}

void signal_discard(struct process *process, uint64_t signals)
{
    while (process->pending & signals) {
        dequeue(process, signals);
    }
}

void signal_interrupt(struct process *process)
{
    if (process->held != HELD_NONE) {
        process_answer(process, -EINTR, NULL);
    }
    kernel_process_interrupt(process->endpoint);
}

/* init gets only the signals that it has a handler for. */
static uint64_t without_effect(const struct process *process, const struct pm_signal_state *state)
{
    uint64_t harmless = process->pid == INIT_PID ? UINT64_MAX : PM_IGNORED_BY_DEFAULT;
    return state->ignored | (harmless & ~state->caught);
}

static void take_default_actions(struct process *process, const struct pm_signal_state *state)
{
    signal_discard(process, without_effect(process, state) & ~state->blocked);
    uint64_t signals = ~state->blocked & ~state->caught;
    while (process->life == LIFE_RUNNING && (process->pending & signals)) {
        int number = dequeue(process, signals).number;
        if (!(PM_SIGNAL_BIT(number) & STOP_SIGNALS)) {
            exit_begin(process, CLD_KILLED, number);
        } else if (number == SIGSTOP || !job_is_orphaned(process->process_group)) {
            job_stop(process, number);
        }
    }
}

static void act_on_pending(struct process *process, const struct pm_signal_state *state)
{
    if (process->held == HELD_SIGNAL_WAIT && (process->pending & process->signal_wait.signals)) {
        union pm_signal_wait_call held = {.payload = {{0}}};
        held.reply = dequeue(process, process->signal_wait.signals);
        process_answer(process, 0, &held.payload);
    }
    take_default_actions(process, state);
    if (process->life == LIFE_RUNNING && (process->pending & ~state->blocked)) {
        signal_interrupt(process);
    }
    signal_publish(process);
}

int signal_send(struct process *process, const struct pm_signal *signal)
{
    if (!process_is_alive(process)) {
        return 0;
    }
    if (signal->number == SIGKILL && process->pid != INIT_PID) {
        exit_begin(process, CLD_KILLED, SIGKILL);
        return 0;
    }
    if (PM_SIGNAL_BIT(signal->number) & STOP_SIGNALS) {
        signal_discard(process, PM_SIGNAL_BIT(SIGCONT));
    } else if (signal->number == SIGCONT) {
        signal_discard(process, STOP_SIGNALS);
        if (process->life == LIFE_STOPPED) {
            job_continue(process);
        }
    }
    int error = enqueue(process, signal);
    /* The process may run meanwhile. It writes its mask and then reads this, so no signal is
     * missed. */
    signal_publish(process);
    struct pm_signal_state state = signal_state(process);
    act_on_pending(process, &state);
    return error;
}

void signal_from_system(struct process *process, int number)
{
    signal_send(process, &(struct pm_signal){.number = number, .code = SI_KERNEL});
}

int64_t signal_check(struct process *caller, uint64_t discarded)
{
    signal_discard(caller, discarded & ~PM_UNBLOCKABLE);
    struct pm_signal_state state = signal_state(caller);
    act_on_pending(caller, &state);
    return 0;
}

int64_t serve_pm_signal_take(struct process *caller, struct pm_signal *reply)
{
    if (caller->fault.number != 0) {
        *reply = caller->fault;
        caller->fault = (struct pm_signal){0};
        return 0;
    }
    struct pm_signal_state state = signal_state(caller);
    take_default_actions(caller, &state);
    if (caller->life == LIFE_RUNNING && (caller->pending & ~state.blocked)) {
        *reply = dequeue(caller, ~state.blocked);
    }
    signal_publish(caller);
    return 0;
}

int64_t serve_pm_signal_wait(struct process *caller, const struct pm_signal_wait *wait,
                             struct pm_signal *reply)
{
    uint64_t signals = wait->signals & ~PM_UNBLOCKABLE;
    if (caller->pending & signals) {
        *reply = dequeue(caller, signals);
        signal_publish(caller);
        return 0;
    }
    if (wait->deadline_ns <= kernel_clock()) {
        return -EAGAIN;
    }
    caller->held = HELD_SIGNAL_WAIT;
    caller->signal_wait =
        (struct pm_signal_wait){.signals = signals, .deadline_ns = wait->deadline_ns};
    timer_update(caller);
    return REPLY_LATER;
}

int64_t serve_pm_signal_check(struct process *caller, const struct pm_signal_set *discarded)
{
    return signal_check(caller, discarded->signals);
}

int64_t serve_pm_recover(struct process *caller)
{
    caller->fatal_signal = 0;
    return 0;
}
