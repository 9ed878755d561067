/*
 * What a process has used. CPU time is sampled: each tick goes whole to whoever it interrupts, so a
 * call pays for no reading of the clock. A program's system time is what the kernel and the
 * components spend on its calls and faults.
 */
#ifndef KERNEL_PROCESS_USAGE_H
#define KERNEL_PROCESS_USAGE_H

#include "kernel/process/process.h"

void usage_charge(struct process *interrupted, uint64_t elapsed_ns);

/* A second and a tick, so that samples don't keep step with work that comes each second. */
#define USAGE_LOAD_TICKS 101

void usage_sample_load(unsigned runnable);

/* The kernel is busy with a page fault of this process. */
void usage_note_fault(const struct process *process);

#endif
