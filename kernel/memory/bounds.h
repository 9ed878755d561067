/* The heap's pages and their records. <riffle/bounds.h> has the formats. */
#ifndef KERNEL_MEMORY_BOUNDS_H
#define KERNEL_MEMORY_BOUNDS_H

#include "kernel/arch/x86_64/paging.h"

/* SPACE_ARM, SPACE_RECLAIM and SPACE_BOUND. The caller has checked that the range is aligned. */
int bounds_change(struct space *space, const struct space_change *change);

/* How many bytes from `address` on may be touched, up to the end of its page. */
uint64_t bounds_reach(struct slot slot, pte_t entry, virtual_t address);

/* Whether this page of a run is its last. */
bool bounds_ends_run(struct slot slot, pte_t entry);

/* Copy-on-write for a page of a run. All of the frame's aliases move to the copy together. */
int bounds_make_run_writable(struct space *space, virtual_t address, struct slot slot);

#endif
