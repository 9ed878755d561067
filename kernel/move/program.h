#ifndef KERNEL_MOVE_PROGRAM_H
#define KERNEL_MOVE_PROGRAM_H

#include "kernel/process/process.h"

/* A watched thread is about to run: stops it with FAULT_WATCHED, and ends its program's watch. */
void program_report_waking(struct process *woken);

#endif
