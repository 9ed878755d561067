/* Measurements; see <riffle/measure.h>. */
#ifndef KERNEL_ATTEST_MEASURE_H
#define KERNEL_ATTEST_MEASURE_H

#include "kernel/process/process.h"

/* An instance of a component is gone. If it had RIGHT_MEASURE, its locks go too. */
void measure_abandon(struct process *component);

#endif
