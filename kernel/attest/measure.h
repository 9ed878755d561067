/* KERNEL_MEASURE; see <riffle/measure.h>. */
#ifndef KERNEL_ATTEST_MEASURE_H
#define KERNEL_ATTEST_MEASURE_H

#include "kernel/process/process.h"

int64_t measure_call(struct process *caller, uint64_t operation, uint64_t first, uint64_t second);

/* An instance of a component is gone. If it was attest's, its locks go too. */
void measure_abandon(struct process *component);

#endif
