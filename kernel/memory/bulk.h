/*
 * Bulk memory: regions of whole directory entries, so that a move carries one over without looking
 * at its pages. The frames stay where they are, and DMA into them goes on undisturbed.
 */
#ifndef KERNEL_MEMORY_BULK_H
#define KERNEL_MEMORY_BULK_H

#include "kernel/process/process.h"

/* Moves all of a component's regions to another space, or none. */
int bulk_move(struct process *process, struct space *to, const uint64_t addresses[BULK_REGIONS]);

#endif
