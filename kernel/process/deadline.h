/* The processes that wait with a deadline, soonest first. */
#ifndef KERNEL_PROCESS_DEADLINE_H
#define KERNEL_PROCESS_DEADLINE_H

#include "kernel/process/process.h"

/* For a process that has none. */
void deadline_set(struct process *process, uint64_t deadline_ns);
void deadline_clear(struct process *process);

/* NULL if nobody has one. */
struct process *deadline_first(void);

#endif
