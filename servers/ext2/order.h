/*
 * Names in the order of their hashes. A name's rank depends on nothing but the name, so it serves
 * as a reader's position however the entries move. One order exists at a time.
 */
#ifndef SERVERS_EXT2_ORDER_H
#define SERVERS_EXT2_ORDER_H

#include "servers/ext2/directory.h"
#include "servers/ext2/hash.h"

#define RANK_SHIFT 30
#define RANK_FIRST 2U /* the ranks of "." and ".." come before it */
#define RANK_END   ((uint64_t)HASH_END << RANK_SHIFT)

struct RIFFLE_PINNED ranked_entry {
    uint64_t rank;
    block_t block;
    uint32_t offset;
};

/* It holds each name that it was shown whose rank is from `start` up to `end`. */
struct order {
    enum hash_kind kind;
    uint64_t start;
    uint64_t end; /* lowered if there are too many, which takes more than one block has */
    struct ranked_entry *entries;
    uint32_t count;
    uint32_t lowest_hash; /* of all that it was shown */
    uint32_t highest_hash;
};

static inline uint32_t rank_hash(uint64_t rank)
{
    return (uint32_t)(rank >> RANK_SHIFT) & ~HASH_CONTINUED;
}

int order_open(void);
struct order order_begin(enum hash_kind kind, uint64_t start);

/* Shows it the names that are ahead of the cursor, but for the dots. */
int order_gather(struct order *order, struct cursor cursor);

void order_sort(struct order *order);

#endif
