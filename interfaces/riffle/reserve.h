/*
 * Who may take the last frames and page tables. Each pool stops short of what is kept for those
 * after it, so an ordinary program can't starve a favoured one, no program can starve a component,
 * and a component's malloc fails long before one of its page faults could.
 *
 * The kernel holds programs to this. A component must ask before it takes memory on a program's
 * behalf, and touch that memory at once: a fault for which no frame is left would end it.
 */
#ifndef RIFFLE_RESERVE_H
#define RIFFLE_RESERVE_H

#include <riffle/abi.h>
#include <stdbool.h>

#define RESERVE_COMPONENT_FRAMES 12288 /* or, on a small machine, this part of memory: */
#define RESERVE_COMPONENT_SHARE  8
#define RESERVE_FAVOURED_FRAMES  8192
#define RESERVE_FAVOURED_SHARE   16
#define RESERVE_FAULT_SHARE      3 /* of the components' frames, which their heaps can't have */
#define RESERVE_FRAMES_A_TABLE   6

static inline uint64_t reserve_part(uint64_t total_frames, uint64_t share, uint64_t most)
{
    return total_frames / share < most ? total_frames / share : most;
}

/* How many frames the pool must leave free. */
static inline uint64_t reserve_frames(uint64_t total_frames, enum frame_pool pool)
{
    uint64_t components =
        reserve_part(total_frames, RESERVE_COMPONENT_SHARE, RESERVE_COMPONENT_FRAMES);

    switch (pool) {
    case POOL_ORDINARY:
        return components +
               reserve_part(total_frames, RESERVE_FAVOURED_SHARE, RESERVE_FAVOURED_FRAMES);
    case POOL_FAVOURED:
        return components;
    case POOL_COMPONENT_HEAPS:
        return components / RESERVE_FAULT_SHARE;
    default:
        return 0;
    }
}

/* Whether the pool may take so many more frames, and so many more page tables. */
static inline bool reserve_allows(const struct system_info *system, enum frame_pool pool,
                                  uint64_t frames, uint64_t tables)
{
    uint64_t kept = reserve_frames(system->total_frames, pool);

    return system->free_frames >= kept && system->free_frames - kept >= frames &&
           system->table_frames + tables + (kept / RESERVE_FRAMES_A_TABLE) <= system->table_limit;
}

#endif
