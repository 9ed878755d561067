/* A set of addresses, kept as ranges that neither overlap nor touch. */
#ifndef SERVERS_VM_RANGES_H
#define SERVERS_VM_RANGES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct range {
    uint64_t start;
    uint64_t end; /* one past the last address */
};

struct range_set {
    struct range_node *nodes; /* one more than the capacity: index zero means none */
    uint32_t root;
    uint32_t first_free;
    size_t count;
    size_t capacity;
    uint64_t bytes;
};

/* Makes room for one range_set_add or range_set_remove, which then can't fail. */
bool range_set_prepare(struct range_set *set);
void range_set_add(struct range_set *set, struct range range);
void range_set_remove(struct range_set *set, struct range range);

/* A search rearranges the set, but leaves the same addresses in it. */
bool range_set_overlaps(struct range_set *set, struct range range);
bool range_set_covers(struct range_set *set, struct range range);

/* The first part of `range` that the set has. Empty if there is none. */
struct range range_set_find(struct range_set *set, struct range range);

/* How many of the range's addresses the set lacks. */
uint64_t range_set_lacks(struct range_set *set, struct range range);

/* The widest range around an address that the set has nothing of. Empty if it has the address. */
struct range range_set_gap(struct range_set *set, uint64_t address);

/* `copy` is empty. */
bool range_set_copy(struct range_set *copy, struct range_set *set);
void range_set_clear(struct range_set *set);

/* How many ranges all sets together have room for. */
size_t range_sets_capacity(void);

#endif
