/* One alarm serves the scheduler's tick, components' timers, futexes, and slices of long work. */
#ifndef KERNEL_PROCESS_TIMER_H
#define KERNEL_PROCESS_TIMER_H

#include "kernel/process/process.h"

void timer_init(void);
void timer_interrupt(void);

/* Has timer_interrupt called no later than that. */
void timer_wake_by(uint64_t deadline_ns);

/* Gives each component that has asked for a slice its message now. False if none had. */
OFF_THE_FAST_PATH bool timer_give_slices(void);

#endif
