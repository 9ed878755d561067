/* Upcalls: how a supervisor interrupts a process. Signals are built on them. */
#ifndef KERNEL_PROCESS_UPCALL_H
#define KERNEL_PROCESS_UPCALL_H

#include "kernel/process/process.h"

static inline bool upcall_is_due(const struct process *process)
{
    return process->upcall_pending && process->upcalls_enabled;
}

/* For the current process, which is about to run. A bad upcall stack is a fault. */
OFF_THE_FAST_PATH void upcall_deliver(struct process *process);

/* Returns whether upcalls are enabled. */
int upcall_request(struct process *process);

#endif
