/* One alarm serves the scheduler's tick and each component's one timer. */
#ifndef KERNEL_TIMER_H
#define KERNEL_TIMER_H

#include "kernel/process.h"

void timer_init(void);
void timer_interrupt(void);
int timer_set(struct process *process, uint64_t deadline_ns);

#endif
