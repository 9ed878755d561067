/* Upcalls: how a supervisor interrupts a process. pm and libc build signals on them. */
#ifndef KERNEL_PROCESS_UPCALL_H
#define KERNEL_PROCESS_UPCALL_H

#include "kernel/process/process.h"

static inline bool upcall_is_due(const struct process *process)
{
    return process->upcall_pending && process->upcalls_enabled;
}

/* For the current process, which is about to run. A bad upcall stack is a fault. */
void upcall_deliver(struct process *process);

/* The kernel calls. */
int upcall_request(struct process *process);
int upcall_register(struct process *process, virtual_t entry, virtual_t stack);
int upcall_enable(struct process *process);
int64_t upcall_return(struct process *process, virtual_t registers);

#endif
