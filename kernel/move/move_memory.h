/*
 * Memory for moves. A new instance builds its heap while the old one still has its own, so each
 * component claims what its move would take. One moves at a time, so the kernel withholds only the
 * largest claim, and those frames count as free for nobody but a new instance that prepares.
 */
#ifndef KERNEL_MOVE_MOVE_MEMORY_H
#define KERNEL_MOVE_MOVE_MEMORY_H

#include "kernel/process/process.h"

/* Replaces the component's claim. Only a larger one can fail, with -ENOMEM. */
int move_memory_claim(const struct process *component, uint64_t frames);

/* For as long as the new instance prepares. It outranks programs, so none runs meanwhile. */
void move_memory_lend(void);
void move_memory_end_loan(void);

/* Withholds again what the last move took, once the instance that lost has been freed. */
void move_memory_refill(void);

#endif
