/* A set of addresses, kept as sorted ranges that neither overlap nor touch. */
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
    struct range *ranges;
    size_t count;
    size_t capacity;
};

/* Makes room for one range_set_add or range_set_remove, which then can't fail. */
bool range_set_prepare(struct range_set *set);
void range_set_add(struct range_set *set, struct range range);
void range_set_remove(struct range_set *set, struct range range);

bool range_set_overlaps(const struct range_set *set, struct range range);
bool range_set_covers(const struct range_set *set, struct range range);

/* `copy` is empty. */
bool range_set_copy(struct range_set *copy, const struct range_set *set);
void range_set_clear(struct range_set *set);

/* How many ranges all sets together have room for. */
size_t range_sets_capacity(void);

#endif
