/* Picks the addresses of mmap, and of threads' stacks. All zeros is a fresh state. */
#ifndef SERVERS_VM_AREA_H
#define SERVERS_VM_AREA_H

#include "ranges.h"

/* Mappings that can share a page table lie in one area, and larger ones in another behind it. */
struct areas {
    uint64_t start;
    uint64_t small_span; /* how much of each is in use */
    uint64_t large_span;
};

/* A random free range with an unmapped page at each end, or zero. */
uint64_t area_pick(struct areas *areas, struct range_set *mapped, uint64_t size);

/* The same for a stack. It lies in the first one's region, as <riffle/tags.h> needs. */
uint64_t area_pick_stack(struct areas *areas, struct range_set *mapped, uint64_t size,
                         uint64_t first_stack);

#endif
