#include "kernel/page.h"
#include "kernel/arch/x86_64/paging.h"
#include "kernel/arch/x86_64/tlb.h"
#include "kernel/bounds.h"
#include <string.h>

static int fill_with_zeros(struct space *space, virtual_t address, struct slot slot, pte_t *entry)
{
    if (slot.level > 0 && paging_reach(space, address, 0, &slot) != 0) {
        return -ENOMEM;
    }
    physical_t frame = frame_allocate_zeroed(FRAME_USER, space->pool);
    if (frame.address == 0) {
        return -ENOMEM;
    }
    pte_t lazy = *entry;
    *entry = pte_for_user(frame, pte_access(lazy));
    slot_write(space, slot, lazy, *entry);
    return 0;
}

static int make_writable(struct space *space, virtual_t address, struct slot slot, pte_t *entry)
{
    pte_t old = *entry;
    physical_t frame = pte_frame(old);

    if (old & PTE_RUN) {
        int result = bounds_make_run_writable(space, address, slot);
        *entry = slot_read(slot);
        return result;
    }
    if (!(old & PTE_SHARED) && frame_of(frame)->references > 1) {
        frame = frame_allocate(FRAME_USER, space->pool);
        if (frame.address == 0) {
            return -ENOMEM;
        }
        memcpy(direct_map(frame), direct_map(pte_frame(old)), PAGE_BYTES);
        frame_release(pte_frame(old));
    }
    *entry = (old & ~PTE_ADDRESS) | frame.address | PTE_WRITE;
    slot_write(space, slot, old, *entry);
    tlb_flush_page(space, address);
    return 0;
}

int page_resolve(struct space *space, virtual_t address, unsigned access, pte_t *entry)
{
    struct slot slot;

    if (address >= VIEW_OFFSET && space->viewed != NULL && access == PAGE_READ) {
        space = space->viewed;
        address -= VIEW_OFFSET;
    }
    if (address >= USER_END) {
        return -ENOENT;
    }
    *entry = paging_find(space, address, &slot);
    int reach = (int)bounds_reach(slot, *entry, address);
    if (reach == 0) {
        return -EFAULT;
    }
    if (!(pte_access(*entry) & access)) {
        return *entry == 0 ? -ENOENT : -EACCES;
    }
    int result = 0;
    if (*entry & PTE_LAZY) {
        result = fill_with_zeros(space, address, slot, entry);
    } else if (access == PAGE_WRITE && !(*entry & PTE_WRITE)) {
        result = make_writable(space, address, slot, entry);
    }
    return result < 0 ? result : reach;
}
