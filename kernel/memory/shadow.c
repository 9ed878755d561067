#include "kernel/memory/shadow.h"
#include "kernel/calls.h"
#include "kernel/entropy.h"
#include "kernel/memory/mapping.h"
#include "kernel/memory/page.h"
#include "kernel/process/process.h"

/* Keeps a component's shadow well away from null, and from its image. */
#define MARGIN (1UL << 30)

int64_t serve_kernel_shadow_enable(struct process *caller)
{
    struct space *space = caller->space;
    uint64_t drawn = MARGIN + entropy_below((IMAGE_START - 2 * MARGIN) / PAGE_BYTES) * PAGE_BYTES;

    if (space->shadow_offset != 0 || space->users != 1) {
        return -EBUSY;
    }
    space->shadow_offset = space->pool == POOL_COMPONENTS
                               ? drawn - caller->registers.rsp / PAGE_BYTES * PAGE_BYTES
                               : USER_END - drawn;
    selectors_set_shadow(space->shadow_offset);
    return 0;
}

int shadow_provide(struct space *space, virtual_t address)
{
    virtual_t original = address - space->shadow_offset;
    struct slot slot;

    if (paging_find(space, address, &slot) != 0) {
        return 0;
    }
    if (original >= USER_END || !(paging_find(space, original, &slot) & PTE_OWNS_FRAME)) {
        return -ENOENT;
    }
    return mapping_zero(space, address - address % PAGE_BYTES, PAGE_BYTES, PAGE_WRITE);
}

int shadow_find_word(struct space *space, virtual_t address, uint64_t **word)
{
    virtual_t place = address + space->shadow_offset;
    struct slot slot;
    pte_t entry;

    *word = NULL;
    if (!is_in_shadows(space, place) || !(paging_find(space, place, &slot) & PTE_OWNS_FRAME)) {
        return 0;
    }
    if (page_resolve_shadow(space, place, PAGE_WRITE, &entry) < 0) {
        return -ENOMEM;
    }
    *word = direct_map(physical_at(pte_frame(entry), place % PAGE_BYTES));
    return 0;
}

int shadow_unmap(struct space *space, virtual_t address, uint64_t size)
{
    virtual_t start = larger(address + space->shadow_offset, USER_END);
    virtual_t end = address + space->shadow_offset + size;

    return start < end && is_in_shadows(space, end - 1) ? mapping_unmap(space, start, end - start)
                                                        : 0;
}
