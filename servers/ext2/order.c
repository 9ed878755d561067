/* Gathers and sorts names. A heap sort, because users choose the names. */
#include "servers/ext2/order.h"

#include <errno.h>
#include <riffle/component.h>

#define CAPACITY 8192U
_Static_assert(CAPACITY > (1U << LARGEST_BLOCK_LOG) / DOT_ENTRY_BYTES, "a block's names fit");

static struct ranked_entry *entries; /* bulk memory */

int order_open(void)
{
    if (!entries) {
        entries = component_bulk(CAPACITY * sizeof *entries);
    }
    return entries ? 0 : -ENOMEM;
}

struct order order_begin(enum hash_kind kind, uint64_t start)
{
    return (struct order){
        .kind = kind, .start = start, .end = RANK_END, .entries = entries, .lowest_hash = HASH_END};
}

static void add(struct order *order, const struct cursor *cursor)
{
    const struct disk_entry *entry = cursor->entry;
    uint32_t hash = hash_name(order->kind, entry->name, entry->name_length);
    uint32_t tie = hash_tie_breaker(entry->name, entry->name_length) % (1U << RANK_SHIFT);
    uint64_t rank = ((uint64_t)hash << RANK_SHIFT) + RANK_FIRST + tie;
    order->lowest_hash = smaller(order->lowest_hash, hash);
    order->highest_hash = larger(order->highest_hash, hash);
    if (rank < order->start || rank >= order->end) {
        return;
    }
    order->entries[order->count++] =
        (struct ranked_entry){.rank = rank, .block = cursor->block, .offset = cursor->offset};
    if (order->count == CAPACITY) {
        order_sort(order);
        order->count = CAPACITY / 2;
        order->end = order->entries[order->count].rank;
    }
}

int order_gather(struct order *order, struct cursor cursor)
{
    int status;
    while ((status = directory_next(&cursor)) > 0) {
        if (is_at_name(&cursor)) {
            add(order, &cursor);
        }
    }
    return status;
}

/* Puts `entry` in the heap's vacant `place`, or as far below it as it belongs. */
static void sink(struct ranked_entry *heap, uint32_t count, uint32_t place,
                 struct ranked_entry entry)
{
    for (uint32_t child = 2 * place + 1; child < count; child = 2 * place + 1) {
        child += child + 1 < count && heap[child + 1].rank > heap[child].rank;
        if (heap[child].rank <= entry.rank) {
            break;
        }
        heap[place] = heap[child];
        place = child;
    }
    heap[place] = entry;
}

void order_sort(struct order *order)
{
    struct ranked_entry *heap = order->entries;
    for (uint32_t place = order->count / 2; place-- > 0;) {
        sink(heap, order->count, place, heap[place]);
    }
    for (uint32_t count = order->count; count-- > 1;) {
        struct ranked_entry last = heap[count];
        heap[count] = heap[0];
        sink(heap, count, 0, last);
    }
}
