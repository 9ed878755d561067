/* The signals that wait for a process, or for one of its threads. */
#ifndef PM_PENDING_H
#define PM_PENDING_H

#include "interfaces/protocols/pm.h"
#include <stdbool.h>

struct process;

struct queued_signal {
    struct queued_signal *next;
    struct pm_signal signal;
};

struct pending {
    uint64_t signals;
    uint64_t unqueued;  /* those that were sent and got no entry: merged, or for lack of room */
    uint64_t published; /* what the program's own copy says */
    struct queued_signal *queue;
};

/* In each, `pending` is the process's or one of its threads'. Zero or -EAGAIN. */
int pending_add(struct process *process, struct pending *pending, const struct pm_signal *signal);

/* Takes the oldest instance of the lowest pending signal of a set. There must be one. */
struct pm_signal pending_take(struct process *process, struct pending *pending, uint64_t signals);
void pending_discard(struct process *process, struct pending *pending, uint64_t signals);

/* Takes a created timer's signal back. */
void pending_withdraw(struct process *process, struct pending *pending, int32_t timer_id);

/* Writes the set to that address of the program, so that it calls pm when it unblocks any. */
void pending_publish(const struct process *process, struct pending *pending, uint64_t address);

#endif
