/* Time: the TSC tells it, and the 8254 timer calibrates that and raises the alarm. */
#ifndef KERNEL_ARCH_CLOCK_H
#define KERNEL_ARCH_CLOCK_H

#include "kernel/types.h"

void clock_init(void);
uint64_t clock_now(void);

/* One interrupt, after `delay_ns` or the timer's longest wait. It replaces the last alarm. */
void clock_set_alarm(uint64_t delay_ns);

#endif
