/* One alarm serves the scheduler's tick, each component's one timer, and slices of long work. */
#ifndef KERNEL_PROCESS_TIMER_H
#define KERNEL_PROCESS_TIMER_H

#include "kernel/process/process.h"

void timer_init(void);
void timer_interrupt(void);
int timer_set(struct process *process, uint64_t deadline_ns);

/* The kernel call. */
int timer_request_slice(const struct process *process);

/* Gives each component that has asked for a slice its message now. False if none had. */
bool timer_give_slices(void);

#endif
