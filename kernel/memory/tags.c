/*
 * Tags belong to a frame, so spaces that share the frame share them, and only a space that may
 * write it can change them. They mean nothing until an entry is marked, and are set just before.
 */
#include "kernel/memory/tags.h"
#include "kernel/calls.h"
#include "kernel/cpu.h"
#include "kernel/memory/copy.h"
#include "kernel/memory/mapping.h"
#include "kernel/memory/page.h"
#include "kernel/process/component.h"
#include <string.h>

static uint8_t *tags_of(physical_t frame)
{
    return direct_map(physical_at(boot.tags, frame.address / LINE_BYTES));
}

pte_t tags_for_new_page(pte_t entry, virtual_t address)
{
    if (!is_in_locals(address) || !cpu_has(CPU_BOUNDS) || !(entry & PTE_NO_EXECUTE)) {
        return entry;
    }
    memset(tags_of(pte_frame(entry)), 0, LINES_PER_PAGE);
    return entry | PTE_TAGGED;
}

void tags_copy(physical_t to, physical_t from)
{
    memcpy(tags_of(to), tags_of(from), LINES_PER_PAGE);
}

uint64_t tags_reach(pte_t entry, virtual_t address, uint64_t size)
{
    const uint8_t *tags = tags_of(pte_frame(entry));
    uint64_t start = address % PAGE_BYTES;
    uint64_t line = start / LINE_BYTES;

    while (tags[line] == LINE_BYTES && (line + 1) * LINE_BYTES < start + size) {
        line++;
    }
    uint64_t end = line * LINE_BYTES + tags[line];
    return end > start ? smaller(end - start, size) : 0;
}

/* The range lies in one page, and ends a line. A whole page is unmapped, which any CPU notices. */
static int close_in_page(struct space *space, virtual_t address, uint64_t size)
{
    struct slot slot;
    pte_t entry;

    if (size == PAGE_BYTES) {
        return mapping_unmap(space, address, size);
    }
    if (!cpu_has(CPU_BOUNDS)) {
        return 0;
    }
    int result = page_resolve(space, address, PAGE_WRITE, &entry);
    if (result < 0 || (entry & (PTE_SHARED | PTE_FILE))) {
        return result == -ENOMEM ? -ENOMEM : -EFAULT;
    }
    uint8_t *tags = tags_of(pte_frame(entry));
    if (!(entry & PTE_TAGGED)) {
        memset(tags, LINE_BYTES, LINES_PER_PAGE);
        paging_find(space, address, &slot);
        slot_write(space, slot, entry, entry | PTE_TAGGED);
    }
    uint64_t start = address % PAGE_BYTES;
    memset(tags + start / LINE_BYTES, 0, round_up(size, LINE_BYTES) / LINE_BYTES);
    tags[start / LINE_BYTES] = start % LINE_BYTES;
    return 0;
}

static int close_gap(struct space *space, virtual_t start, uint64_t size)
{
    virtual_t end = start + size;
    int result = end % LINE_BYTES == 0 && size <= WIDEST_GAP &&
                         range_within(start, size, USER_START, IMAGE_END)
                     ? 0
                     : -EINVAL;

    while (result == 0 && start < end) {
        virtual_t next = smaller(end, round_up(start + 1, PAGE_BYTES));
        result = close_in_page(space, start, next - start);
        start = next;
    }
    return result;
}

int tags_fence(struct space *space, struct global_table table)
{
    int result = 0;

    for (virtual_t at = table.address; table.rows > 0 && result == 0; table.rows--) {
        struct global_row row;
        result = copy_from_space(&row, space, at, sizeof row);
        if (result == 0) {
            virtual_t start = at + (uint64_t)(int64_t)row.start;
            result = close_gap(space, start - row.gap_before, row.gap_before);
            result = result != 0 ? result : close_gap(space, start + row.size, row.gap_after);
        }
        at += sizeof row;
    }
    return result;
}

int64_t serve_kernel_space_fence(struct process *caller, space_t handle, virtual_t table,
                                 size_t rows)
{
    struct space *space = space_find(handle);

    if (space == NULL || space->users != 0) {
        return space == NULL ? -ESRCH : -EBUSY;
    }
    if (space->pool == POOL_COMPONENTS && !process_has_right(caller, RIGHT_MEMORY)) {
        return -EPERM;
    }
    return rows > GLOBALS_AT_ONCE ? -EINVAL : tags_fence(space, (struct global_table){table, rows});
}

int64_t serve_kernel_page_inspect(struct process *caller, space_t handle, virtual_t page,
                                  virtual_t view)
{
    const struct space *space = handle == SPACE_NONE ? caller->space : space_find(handle);
    uint8_t tags[LINES_PER_PAGE];
    struct slot slot;

    if (handle != SPACE_NONE && !process_has_right(caller, RIGHT_MEMORY)) {
        return -EPERM;
    }
    if (space == NULL || page % PAGE_BYTES != 0 || page >= HEAP_START) {
        return space == NULL ? -ESRCH : -EINVAL;
    }
    pte_t entry = paging_find(space, page, &slot);
    if (!(entry & PTE_OWNS_FRAME) || pte_access(entry) == 0 || (entry & PTE_HIDDEN)) {
        return -ENOENT;
    }
    if (entry & PTE_TAGGED) {
        memcpy(tags, tags_of(pte_frame(entry)), sizeof tags);
    } else {
        memset(tags, LINE_BYTES, sizeof tags);
    }
    /* Making the view writable may give this very page another frame, so this one is held. */
    frame_of(pte_frame(entry))->references++;
    int result = copy_out(view, tags, sizeof tags);
    if (result == 0) {
        result = copy_out(view + sizeof tags, direct_map(pte_frame(entry)), PAGE_BYTES);
    }
    frame_release(pte_frame(entry));
    return result != 0 ? result : (entry & PTE_TAGGED) != 0;
}

static int discard_entry(const struct walk *walk, struct slot slot, pte_t entry, virtual_t address)
{
    if (entry & PTE_OWNS_FRAME) {
        mapping_replace(walk->space, slot, entry, pte_with_access(PTE_LAZY, PAGE_WRITE), address);
        frame_release(pte_frame(entry));
    }
    return 0;
}

int64_t serve_kernel_locals_discard(struct process *caller)
{
    struct walk walk = {.space = caller->space, .visit = discard_entry};

    return paging_walk(&walk, LOCALS_START, LOCALS_END - LOCALS_START);
}
