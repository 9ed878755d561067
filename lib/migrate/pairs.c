/*
 * Tables of paired objects, in which an address is looked up by binary search. A large one
 * also has hints: for the hash of an object's address, where that object probably is.
 */
#include "lib/migrate/migration.h"

#include <string.h>

#define LEAST_HINTED    256 /* pairs */
#define HINTS_A_PAIR    (sizeof(struct pair) / sizeof(uint32_t))
#define HASH_MULTIPLIER 0x9e3779b97f4a7c15U /* 2^64 over the golden ratio */
#define HASH_SHIFT      32

bool pairs_allocate(struct pairs *pairs, size_t capacity)
{
    pairs_release(pairs);
    pairs->items = migration_allocate(2 * capacity * sizeof *pairs->items);
    if (pairs->items == NULL) {
        migration_fail("no memory for the tables of objects");
        return false;
    }
    /* Takes the page faults now, and not during the pause. */
    memset(pairs->items, 0, 2 * capacity * sizeof *pairs->items);
    pairs->spare = pairs->items + capacity;
    pairs->capacity = capacity;
    return true;
}

void pairs_release(struct pairs *pairs)
{
    struct pair *memory = pairs->items < pairs->spare ? pairs->items : pairs->spare;

    migration_discard(memory, 2 * pairs->capacity * sizeof *memory);
    *pairs = (struct pairs){0};
}

/* Merges the sorted runs [left, middle) and [middle, end). */
static void merge(const struct pair *left, const struct pair *middle, const struct pair *end,
                  struct pair *output)
{
    const struct pair *right = middle;

    while (left < middle || right < end) {
        bool takes_left = right == end || (left < middle && left->from <= right->from);

        *output++ = takes_left ? *left++ : *right++;
    }
}

static uint32_t *hint_for(const struct pairs *pairs, uint64_t address)
{
    return (uint32_t *)pairs->spare + (address * HASH_MULTIPLIER >> HASH_SHIFT & pairs->hint_mask);
}

/* Each is checked when it is used, so those that are not written may hold anything. */
static void write_hints(struct pairs *pairs)
{
    pairs->hint_mask = 0;
    if (pairs->count >= LEAST_HINTED) {
        pairs->hint_mask = UINT64_MAX >> __builtin_clzl(pairs->count * HINTS_A_PAIR) >> 1;
        for (size_t i = 0; i < pairs->count; i++) {
            *hint_for(pairs, pairs->items[i].from) = (uint32_t)i;
        }
    }
}

void pairs_sort(struct pairs *pairs)
{
    size_t count = pairs->count;

    for (size_t run = 1; run < count; run *= 2) {
        struct pair *input = pairs->items;

        for (size_t start = 0; start < count; start += 2 * run) {
            size_t middle = start + run < count ? start + run : count;
            size_t end = middle + run < count ? middle + run : count;

            merge(input + start, input + middle, input + end, pairs->spare + start);
        }
        if (count > STEPS_A_REPORT && migration.progress != NULL) {
            migration.progress();
        }
        pairs->items = pairs->spare;
        pairs->spare = input;
    }
    write_hints(pairs);
}

/* The last that starts at or before the address, or else the first. There must be one. */
static inline const struct pair *closest_below(const struct pairs *pairs, uint64_t address)
{
    const struct pair *pair = pairs->items;

    for (size_t count = pairs->count; count > 1;) {
        size_t half = count / 2;

        pair += pair[half].from <= address ? half : 0;
        count -= half;
    }
    return pair;
}

/* The address just past an object counts as that object's, for no other starts there. */
const struct pair *pairs_find(const struct pairs *pairs, uint64_t address)
{
    if (pairs->count == 0 || address < pairs->items->from) {
        return NULL;
    }
    uint32_t hint = pairs->hint_mask != 0 ? *hint_for(pairs, address) : UINT32_MAX;
    if (hint < pairs->count && pairs->items[hint].from == address) {
        return &pairs->items[hint];
    }
    const struct pair *pair = closest_below(pairs, address);
    return address - pair->from <= pair->from_size ? pair : NULL;
}

bool pairs_are_near(const struct pairs *pairs, uint64_t address, uint64_t distance)
{
    if (pairs->count == 0) {
        return false;
    }
    const struct pair *pair = closest_below(pairs, address + distance);
    return address + distance - pair->from <= pair->from_size + 2 * distance;
}
