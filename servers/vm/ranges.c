/* Ranges stay sorted and apart, so a search is binary and one range covers any mapped stretch. */
#include "ranges.h"

#include <stdlib.h>
#include <string.h>

#define FIRST_CAPACITY 8
#define MOST_RANGES    65536 /* so that no client can make vm grow without limit */

static size_t total_capacity;

/* The index of the first range that ends above `address`. */
static size_t first_above(const struct range_set *set, uint64_t address)
{
    size_t low = 0;
    size_t high = set->count;
    while (low < high) {
        size_t middle = low + ((high - low) / 2);
        if (set->ranges[middle].end > address) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return low;
}

/* Turns the ranges from `first` up to `last` into `count` places for the caller to fill. */
static void splice(struct range_set *set, size_t first, size_t last, size_t count)
{
    memmove(set->ranges + first + count, set->ranges + last,
            (set->count - last) * sizeof *set->ranges);
    set->count = set->count - (last - first) + count;
}

static bool resize(struct range_set *set, size_t capacity)
{
    struct range *ranges = realloc(set->ranges, capacity * sizeof *ranges);
    if (ranges == NULL) {
        return false;
    }
    set->ranges = ranges;
    total_capacity += capacity - set->capacity;
    set->capacity = capacity;
    return true;
}

bool range_set_prepare(struct range_set *set)
{
    if (set->count < set->capacity) {
        return true;
    }
    return set->count < MOST_RANGES && resize(set, (2 * set->count) + FIRST_CAPACITY);
}

void range_set_add(struct range_set *set, struct range range)
{
    size_t first = first_above(set, range.start);
    if (first > 0 && set->ranges[first - 1].end == range.start) {
        first--;
    }
    size_t last = first;
    for (; last < set->count && set->ranges[last].start <= range.end; last++) {
        if (set->ranges[last].start < range.start) {
            range.start = set->ranges[last].start;
        }
        if (set->ranges[last].end > range.end) {
            range.end = set->ranges[last].end;
        }
    }
    splice(set, first, last, 1);
    set->ranges[first] = range;
}

void range_set_remove(struct range_set *set, struct range range)
{
    size_t first = first_above(set, range.start);
    size_t last = first;
    while (last < set->count && set->ranges[last].start < range.end) {
        last++;
    }
    if (first == last) {
        return;
    }
    struct range below = {.start = set->ranges[first].start, .end = range.start};
    struct range above = {.start = range.end, .end = set->ranges[last - 1].end};
    size_t keeps_below = below.start < below.end;
    size_t keeps_above = above.start < above.end;
    splice(set, first, last, keeps_below + keeps_above);
    if (keeps_below) {
        set->ranges[first] = below;
    }
    if (keeps_above) {
        set->ranges[first + keeps_below] = above;
    }
}

bool range_set_overlaps(const struct range_set *set, struct range range)
{
    size_t index = first_above(set, range.start);
    return index < set->count && set->ranges[index].start < range.end;
}

bool range_set_covers(const struct range_set *set, struct range range)
{
    size_t index = first_above(set, range.start);
    return index < set->count && set->ranges[index].start <= range.start &&
           set->ranges[index].end >= range.end;
}

bool range_set_copy(struct range_set *copy, const struct range_set *set)
{
    if (set->count == 0) {
        return true;
    }
    if (!resize(copy, set->count)) {
        return false;
    }
    memcpy(copy->ranges, set->ranges, set->count * sizeof *set->ranges);
    copy->count = set->count;
    return true;
}

void range_set_clear(struct range_set *set)
{
    total_capacity -= set->capacity;
    free(set->ranges);
    *set = (struct range_set){0};
}

size_t range_sets_capacity(void)
{
    return total_capacity;
}
