/* Tells the emulator's path engine which address space to follow, and when that space is gone. */
#ifndef KERNEL_ATTEST_FOLLOW_H
#define KERNEL_ATTEST_FOLLOW_H

#include "kernel/process/process.h"

/* MEASURE_FOLLOW. It replaces any earlier one, and ENDPOINT_NONE follows nobody. */
void follow_next_exec(endpoint_t process);

/* Any process has started a program at `entry`; or, with zero, has ended. */
void follow_note(const struct process *process, virtual_t entry);

/* The engine can't tell two threads of one space apart. */
bool follow_has(const struct process *process);

#endif
