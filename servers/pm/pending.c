#include "servers/pm/pm.h"
#include <stdlib.h>

/* So that pm stays small enough to move: past a few each, users' processes share one limit. */
#define OWN_ENTRIES    4
#define SHARED_ENTRIES 4096

static uint32_t entry_count;

static int lowest_signal(uint64_t signals)
{
    return __builtin_ctzl(signals) + 1;
}

/*
 * Standard signals merge, and real-time ones queue. So does a created timer's, which has room for
 * as long as the timer exists. Only sigqueue can fail for lack of room: any other signal then
 * becomes pending without its details.
 */
int pending_add(struct process *process, struct pending *pending, const struct pm_signal *signal)
{
    uint64_t bit = PM_SIGNAL_BIT(signal->number);
    bool is_real_time = signal->number >= SIGRTMIN;
    bool is_timer = signal->code == SI_TIMER;
    if (!is_real_time && !is_timer && (pending->signals & bit)) {
        pending->unqueued |= bit;
        return 0;
    }
    struct queued_signal *entry = NULL;
    bool has_room = process->queued_signals < OWN_ENTRIES || entry_count < SHARED_ENTRIES ||
                    process->credentials.user.real == ROOT_USER;
    if (is_timer || (has_room && (!is_real_time || process->queued_signals < PM_QUEUED_SIGNALS))) {
        entry = malloc(sizeof *entry);
    }
    if (entry != NULL) {
        *entry = (struct queued_signal){.signal = *signal};
        struct queued_signal **link = &pending->queue;
        while (*link != NULL) {
            link = &(*link)->next;
        }
        *link = entry;
        process->queued_signals++;
        entry_count++;
    } else if (signal->code == SI_QUEUE || is_timer) {
        return -EAGAIN;
    } else {
        pending->unqueued |= bit;
    }
    pending->signals |= bit;
    return 0;
}

static struct queued_signal **find(struct queued_signal **link, int number)
{
    while (*link != NULL && (*link)->signal.number != number) {
        link = &(*link)->next;
    }
    return link;
}

static void remove_entry(struct process *process, struct pending *pending,
                         struct queued_signal **link)
{
    struct queued_signal *entry = *link;
    *link = entry->next;
    if (*find(&pending->queue, entry->signal.number) == NULL) {
        pending->signals &= ~PM_SIGNAL_BIT(entry->signal.number);
    }
    process->queued_signals--;
    entry_count--;
    free(entry);
}

struct pm_signal pending_take(struct process *process, struct pending *pending, uint64_t signals)
{
    int number = lowest_signal(pending->signals & signals);
    pending->unqueued &= ~PM_SIGNAL_BIT(number);
    struct queued_signal **link = find(&pending->queue, number);
    if (*link == NULL) {
        pending->signals &= ~PM_SIGNAL_BIT(number);
        return (struct pm_signal){.number = number, .code = SI_USER};
    }
    struct pm_signal signal = (*link)->signal;
    remove_entry(process, pending, link);
    if (signal.code == SI_TIMER) {
        created_timer_signal_taken(process, signal.status);
    }
    return signal;
}

void pending_withdraw(struct process *process, struct pending *pending, int32_t timer_id)
{
    for (struct queued_signal **link = &pending->queue; *link != NULL; link = &(*link)->next) {
        if ((*link)->signal.code == SI_TIMER && (*link)->signal.status == timer_id) {
            remove_entry(process, pending, link);
            pending->signals |= pending->unqueued;
            return;
        }
    }
}

void pending_discard(struct process *process, struct pending *pending, uint64_t signals)
{
    while (pending->signals & signals) {
        pending_take(process, pending, signals);
    }
}

void pending_publish(const struct process *process, struct pending *pending, uint64_t address)
{
    if (pending->published != pending->signals &&
        kernel_space_write(process->space, address, &pending->signals, sizeof(uint64_t)) == 0) {
        pending->published = pending->signals;
    }
}
