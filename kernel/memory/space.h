/* Address spaces, by handle. A space outlives its process until its maker destroys it. */
#ifndef KERNEL_MEMORY_SPACE_H
#define KERNEL_MEMORY_SPACE_H

#include "kernel/memory/frame.h"

/* Kept up to date, so that asking costs no walk. It doesn't follow bulk memory through a move. */
struct space_usage {
    uint64_t mapped_pages; /* a run of the heap counts as one */
    uint64_t peak_pages;   /* the most that were ever mapped at once */
    uint64_t heap_pages;
    uint32_t heap_tables; /* frames of the tables in the heap's window */
    uint32_t local_tables;
    uint32_t other_tables;
};

/* Its root is not here, but in the vault. */
struct space {
    struct space *viewer; /* during a move: the new instance's space, which can read this one */
    struct space *viewed; /* and the other way round */
    space_t handle;
    enum frame_pool pool; /* POOL_COMPONENTS, or that of its program's standing */
    struct space_usage usage;
    uint64_t shadow_offset; /* see shadow.h; zero without shadow stacks */
    uint32_t cells;         /* its folded tables */
    uint32_t cell_frames;   /* of the blocks that hold them */
    uint32_t page_flushes;
    bool is_stale; /* the TLB may hold entries that are no longer true */
    bool exists;
    bool has_file_pages;     /* or once had */
    struct process *threads; /* a component's is not listed, as a move exchanges its space */
    uint32_t users;
    endpoint_t leader; /* the first of them */
};

/* Follows every change in the number of its pages that have a frame. */
static inline void space_count_pages(struct space *space, int64_t change)
{
    space->usage.mapped_pages += (uint64_t)change;
    if (change > 0) {
        space->usage.peak_pages = larger(space->usage.peak_pages, space->usage.mapped_pages);
    }
}

/* NULL if the handle is stale. */
struct space *space_find(space_t handle);
struct space *space_in_slot(unsigned slot);

/* Returns a handle. */
int64_t space_create(enum frame_pool pool);

#endif
