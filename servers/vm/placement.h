/*
 * Picks heap addresses that are random and never repeat, in constant space: counters go through
 * keyed permutations, so no list of used addresses is needed. All zeros is a fresh state.
 */
#ifndef SERVERS_VM_PLACEMENT_H
#define SERVERS_VM_PLACEMENT_H

#include <stdint.h>

#define SHUFFLE_ROUNDS 6

/* The numbers below a power of two, each once, in an order that the keys decide. */
struct shuffle {
    uint64_t keys[SHUFFLE_ROUNDS];
    uint32_t drawn;
};

/* What is left of a stretch of addresses, which is handed out from the bottom. */
struct stretch {
    uint64_t next;
    uint64_t end;
};

struct placement {
    /* Runs fill a chunk, which one page table maps. Chunks fill one directory's gigabyte. */
    struct shuffle directories;
    struct shuffle chunks;
    uint64_t directory;
    struct stretch chunk;
    /* Large objects fill a zone. */
    struct shuffle zones;
    struct stretch zone;
};

/* Each returns zero once the addresses are used up. */

/* The first of `*runs` places that are `stride` apart. Lowers `*runs` to what the chunk holds. */
uint64_t placement_runs(struct placement *placement, uint64_t stride, uint32_t *runs);
uint64_t placement_object(struct placement *placement, uint64_t size, uint64_t alignment);

/* A multiple of `unit` below `limit`. Whoever uses placement defines it. */
uint64_t random_offset(uint64_t limit, uint64_t unit);

#endif
