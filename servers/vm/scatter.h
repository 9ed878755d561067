/* Hands out a chunk's pages in random order, so that no distance is likely and few are wasted. */
#ifndef SERVERS_VM_SCATTER_H
#define SERVERS_VM_SCATTER_H

#include "interfaces/protocols/vm.h"

#define CHUNK_PAGES ((uint32_t)(DIRECTORY_BYTES / PAGE_BYTES))

struct scatter {
    uint64_t chunk; /* zero: there is none yet */
    uint64_t used[CHUNK_PAGES / 64];
};

/* Pages of one chunk, by their numbers in it. */
struct places {
    uint32_t wanted;
    uint32_t count;
    uint16_t pages[VM_ARM_PLACES_MAX];
};

/*
 * Adds places of `length` pages, fewer than 64, that start at multiples of `grid`. It stops early
 * if the chunk is crowded.
 */
void scatter_take(struct scatter *scatter, uint32_t length, uint32_t grid, struct places *places);

/* SplitMix64's finalizer: every bit of the input changes about half of the output's. */
static inline uint64_t mix_bits(uint64_t value)
{
    value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
    value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
    return value ^ (value >> 31);
}

#endif
