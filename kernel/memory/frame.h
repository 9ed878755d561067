/*
 * Physical memory. No call takes or returns a frame's address (but for a driver's own DMA memory),
 * so no process can ask for a page table, or for the kernel's memory, to be mapped.
 */
#ifndef KERNEL_MEMORY_FRAME_H
#define KERNEL_MEMORY_FRAME_H

#include "kernel/boot_info.h"
#include <riffle/reserve.h>

void frame_init(void);

/* Wipes and frees the stub, and everything that it loaded. */
void frame_release_boot(void);

/* One reference, and whatever contents it had. NO_FRAME if none is left. */
physical_t frame_allocate(enum frame_kind kind, enum frame_pool pool);
physical_t frame_allocate_zeroed(enum frame_kind kind, enum frame_pool pool);

/* Zeroed and contiguous. A run of up to 64 frames is aligned to the next power of two. */
physical_t frame_allocate_run(uint64_t count, enum frame_kind kind, enum frame_pool pool);

void frame_free(physical_t frame);

/* Puts a FRAME_HIDDEN into the direct map, or takes it out. Any other is left as it is. */
void frame_show(physical_t frame, bool is_shown);

/* At each tick: wipes the next part of the freed frames, so that none keeps its bytes for long. */
void frame_sweep(uint64_t elapsed_ns);

/* Drops a reference, and frees the frame with the last. */
void frame_release(physical_t frame);

/* Whether any of the range is RAM. */
bool frame_range_has_memory(physical_t start, uint64_t size);

static inline void *direct_map(physical_t physical)
{
    return boot.direct_map + physical.address;
}

static inline physical_t direct_map_physical(const void *pointer)
{
    return (physical_t){(const uint8_t *)pointer - boot.direct_map};
}

static inline struct frame *frame_of(physical_t frame)
{
    return (struct frame *)direct_map(boot.frames) + frame.address / PAGE_BYTES;
}

#endif
