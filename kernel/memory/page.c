#include "kernel/memory/page.h"
#include "kernel/arch/x86_64/paging.h"
#include "kernel/arch/x86_64/strings.h"
#include "kernel/arch/x86_64/tlb.h"
#include "kernel/attest/lock.h"
#include "kernel/memory/bounds.h"
#include "kernel/memory/shadow.h"
#include "kernel/memory/tags.h"

static int fill_with_zeros(struct space *space, virtual_t address, struct slot slot, pte_t *entry,
                           pte_t withheld)
{
    if (slot.level > 0 && paging_reach(space, address, 0, &slot) != 0) {
        return -ENOMEM;
    }
    physical_t frame = frame_allocate_zeroed(FRAME_USER, space->pool);
    if (frame.address == 0) {
        return -ENOMEM;
    }
    pte_t lazy = *entry;
    *entry = tags_for_new_page(pte_for_user(frame, pte_access(lazy)), address) & ~withheld;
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
        copy_bytes(direct_map(frame), direct_map(pte_frame(old)), PAGE_BYTES);
        if (old & PTE_TAGGED) {
            tags_copy(frame, pte_frame(old));
        }
        frame_release(pte_frame(old));
    }
    *entry = (old & ~PTE_ADDRESS) | frame.address | PTE_WRITE | (old & PTE_SHARED ? 0 : PTE_DIRTY);
    slot_write(space, slot, old, *entry);
    tlb_flush_page(space, address);
    return 0;
}

int page_make_own(struct space *space, virtual_t address, struct slot slot, pte_t *entry)
{
    int result = make_writable(space, address, slot, entry);

    slot_write(space, slot, *entry, *entry & ~PTE_WRITE);
    tlb_flush_page(space, address);
    return result;
}

static int prepare(struct space *space, virtual_t address, struct slot slot, pte_t *entry,
                   unsigned access)
{
    if (pte_needs_pager(*entry, access)) {
        return -EAGAIN;
    }
    if (measurement.guards_writes && access == PAGE_WRITE) {
        int result = lock_before_write(space, address, entry);
        if (result != 0) {
            return result;
        }
    }
    if (!(*entry & PTE_LAZY)) {
        return make_writable(space, address, slot, entry);
    }
    /* A read must not open a locked page to later writes. */
    pte_t withheld = measurement.guards_writes && access != PAGE_WRITE ? PTE_WRITE : 0;
    return fill_with_zeros(space, address, slot, entry, withheld);
}

static inline __attribute__((always_inline)) int resolve(struct space *space, virtual_t address,
                                                         unsigned access, pte_t *entry)
{
    struct slot slot;

    *entry = paging_find(space, address, &slot);
    int reach = (int)bounds_reach(slot, *entry, address);
    if (reach == 0) {
        return -EFAULT;
    }
    if (!(pte_access(*entry) & access) || ((*entry & PTE_HIDDEN) && access != PAGE_EXECUTE)) {
        return *entry == 0 ? -ENOENT : -EACCES;
    }
    int result = 0;
    if ((*entry & PTE_LAZY) || (access == PAGE_WRITE && (~*entry & (PTE_WRITE | PTE_DIRTY)))) {
        result = prepare(space, address, slot, entry, access);
    }
    return result < 0 ? result : reach;
}

int page_resolve(struct space *space, virtual_t address, unsigned access, pte_t *entry)
{
    if (address >= VIEW_OFFSET && space->viewed != NULL && access == PAGE_READ) {
        space = space->viewed;
        address -= VIEW_OFFSET;
    }
    return address >= USER_END ? -ENOENT : resolve(space, address, access, entry);
}

int page_resolve_shadow(struct space *space, virtual_t address, unsigned access, pte_t *entry)
{
    int result = shadow_provide(space, address);

    return result != 0 ? result : resolve(space, address, access, entry);
}
