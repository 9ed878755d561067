/* Every address comes from a counter that only goes up, so none can be returned twice. */
#include "placement.h"

#include "interfaces/protocols/vm.h"

#include <stdbool.h>

#define CHUNK_BYTES    DIRECTORY_BYTES
#define CHUNK_BITS     9 /* of a chunk's number within its directory */
#define DIRECTORY_SPAN (CHUNK_BYTES << CHUNK_BITS)
#define DIRECTORY_BITS 14
#define ZONE_BITS      8
#define ZONE_BYTES     ((HEAP_END - HEAP_LARGE_START) >> ZONE_BITS)

_Static_assert(DIRECTORY_SPAN << DIRECTORY_BITS == HEAP_LARGE_START - HEAP_START,
               "the directories cover the runs' half of the window");

/* Random gaps, on top of the page that always lies between two things. */
#define MOST_PADDING   (8 * PAGE_BYTES)
#define MOST_ZONE_SKIP (ZONE_BYTES / 8)
#define LARGEST_OBJECT (ZONE_BYTES / 2)

/* SplitMix64's finalizer: every bit of the input changes about half of the output's. */
static uint64_t mix(uint64_t value)
{
    value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
    value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
    return value ^ (value >> 31);
}

/* A Feistel network. Each round changes one half by the other, so it can be undone. */
static uint32_t permute(const struct shuffle *shuffle, uint32_t number, unsigned bits)
{
    uint32_t all = (1U << bits) - 1;
    uint32_t changed = (1U << (bits / 2)) - 1;
    for (unsigned round = 0; round < SHUFFLE_ROUNDS; round++) {
        number ^= mix(shuffle->keys[round] + (number & ~changed)) & changed;
        changed ^= all;
    }
    return number;
}

static bool is_used_up(const struct shuffle *shuffle, unsigned bits)
{
    return shuffle->drawn == 1U << bits;
}

static uint64_t draw(struct shuffle *shuffle, unsigned bits)
{
    for (unsigned round = 0; shuffle->drawn == 0 && round < SHUFFLE_ROUNDS; round++) {
        shuffle->keys[round] = random_offset(UINT64_MAX, 1);
    }
    return permute(shuffle, shuffle->drawn++, bits);
}

static bool open_chunk(struct placement *placement)
{
    if (placement->directory == 0 || is_used_up(&placement->chunks, CHUNK_BITS)) {
        if (is_used_up(&placement->directories, DIRECTORY_BITS)) {
            return false;
        }
        placement->directory =
            HEAP_START + (draw(&placement->directories, DIRECTORY_BITS) * DIRECTORY_SPAN);
        placement->chunks.drawn = 0;
    }
    uint64_t start = placement->directory + (draw(&placement->chunks, CHUNK_BITS) * CHUNK_BYTES);
    placement->chunk = (struct stretch){.next = start, .end = start + CHUNK_BYTES};
    return true;
}

uint64_t placement_runs(struct placement *placement, uint64_t stride, uint32_t *runs)
{
    struct stretch *chunk = &placement->chunk;
    uint64_t padding = random_offset(MOST_PADDING, PAGE_BYTES);
    if (chunk->end - chunk->next < padding + stride && !open_chunk(placement)) {
        return 0;
    }
    uint64_t first = chunk->next + padding;
    uint64_t fitting = (chunk->end - first) / stride;
    if (*runs > fitting) {
        *runs = (uint32_t)fitting;
    }
    chunk->next = first + (*runs * stride);
    return first;
}

static bool open_zone(struct placement *placement)
{
    if (is_used_up(&placement->zones, ZONE_BITS)) {
        return false;
    }
    uint64_t start = HEAP_LARGE_START + (draw(&placement->zones, ZONE_BITS) * ZONE_BYTES);
    placement->zone = (struct stretch){.next = start + random_offset(MOST_ZONE_SKIP, PAGE_BYTES),
                                       .end = start + ZONE_BYTES};
    return true;
}

uint64_t placement_object(struct placement *placement, uint64_t size, uint64_t alignment)
{
    struct stretch *zone = &placement->zone;
    if (size > LARGEST_OBJECT || alignment > LARGEST_OBJECT - size) {
        return 0;
    }
    /* An object of no bytes still needs an address of its own, which the page behind it gives. */
    uint64_t guarded = size + PAGE_BYTES;
    uint64_t padding = random_offset(MOST_PADDING, PAGE_BYTES);
    if (zone->end - zone->next < padding + alignment + guarded && !open_zone(placement)) {
        return 0;
    }
    uint64_t address = zone->next + padding;
    if (alignment != 0) {
        address = (address + alignment - 1) & ~(alignment - 1);
    }
    zone->next = address + guarded;
    return address;
}
