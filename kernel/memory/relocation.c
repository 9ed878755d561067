/* Moves pages of the heap to other addresses, for realloc. Where it can, it moves their tables. */
#include "kernel/arch/x86_64/tlb.h"
#include "kernel/memory/bounds.h"

/* Whether the pages are all that their table maps, and will lie in it as they do now. */
static bool can_take_table(struct space *space, virtual_t to, struct slot source, unsigned pages)
{
    struct slot target;

    return level_index(to, 0) == source.index &&
           paging_find_at(space, to, DIRECTORY_LEVEL, &target) == 0 &&
           table_next_used(source.table, 0, source.index) == source.index &&
           table_next_used(source.table, source.index + pages, TABLE_ENTRIES) == TABLE_ENTRIES;
}

/* As many entries as one table at each end has room for. Returns their bytes, or an error. */
static int64_t move_some(struct space *space, virtual_t to, virtual_t from, uint64_t size,
                         bool is_real)
{
    unsigned level = (to | from) % DIRECTORY_BYTES == 0 && size >= DIRECTORY_BYTES;
    unsigned room = TABLE_ENTRIES - larger(level_index(to, level), level_index(from, level));
    unsigned count = (unsigned)smaller(size / level_span(level), room);
    uint64_t bytes = count * level_span(level);
    struct slot source;
    struct slot target;

    if (!(paging_find(space, from, &source) & PTE_OWNS_FRAME)) {
        return -EINVAL;
    }
    if (paging_reach(space, from, level, &source) != 0) {
        return -ENOMEM;
    }
    if (level == 0 && can_take_table(space, to, source, count)) {
        level = DIRECTORY_LEVEL;
        count = 1;
        paging_find_at(space, from, level, &source);
    }
    int result = bounds_reach_vacant(space, to, level, count, &target);
    for (unsigned done = 0; is_real && done < count; done++, source.index++, target.index++) {
        slot_move(space, target, source);
        if (level == 0) {
            tlb_flush_page(space, from + done * PAGE_BYTES);
        } else {
            tlb_flush_space(space);
        }
    }
    return result != 0 ? result : (int64_t)bytes;
}

/* A first round makes the tables, so that the second can't fail. */
int bounds_move(struct space *space, virtual_t to, virtual_t from, uint64_t size)
{
    if (from % PAGE_BYTES != 0 || !range_within(from, size, HEAP_START, HEAP_END) ||
        (to < from + size && from < to + size)) {
        return -EINVAL;
    }
    for (unsigned round = 0; round < 2; round++) {
        for (int64_t done = 0, moved; (uint64_t)done < size; done += moved) {
            moved = move_some(space, to + done, from + done, size - done, round == 1);
            if (moved < 0) {
                return (int)moved;
            }
        }
    }
    return 0;
}
