/* One alarm serves the scheduler's tick, each component's one timer, and slices of long work. */
#ifndef KERNEL_PROCESS_TIMER_H
#define KERNEL_PROCESS_TIMER_H

#include "kernel/process/process.h"

void timer_init(void);
void timer_interrupt(void);

/* Gives each component that has asked for a slice its message now. False if none had. */
OFF_THE_FAST_PATH bool timer_give_slices(void);

#endif
