/*
 * Writes to locked memory. Neither a kernel copy nor a server may wait, so it is always the program
 * whose memory it is that waits, and its write is made where nobody can see it yet:
 *
 * - A private page is copied on write as ever, since the list holds a reference to its frame.
 * - A write to a shared frame goes to a pending frame, which is copied over it at the release.
 * - A change of mappings is made, and the list keeps the frames that it replaces.
 */
#include "kernel/attest/hold.h"
#include "kernel/attest/lock.h"

static int keep_shared_frame(struct listed_page *page, pte_t *entry)
{
    if (measurement.request.policy == POLICY_KEEP_OLD) {
        return lock_duplicate(page->frame, &page->copy);
    }
    if (lock_duplicate(page->frame, &page->pending) != 0) {
        return -ENOMEM;
    }
    *entry = (*entry & ~PTE_ADDRESS) | page->pending.address;
    return LOCK_DIVERTED;
}

pte_t lock_latest(pte_t entry)
{
    const struct listed_page *page = entry & PTE_SHARED ? lock_of_frame(pte_frame(entry)) : NULL;

    return page != NULL && page->pending.address != 0
               ? (entry & ~PTE_ADDRESS) | page->pending.address
               : entry;
}

/* `page` is NULL where there was no frame to list. */
static void apply_policy(const struct space *writer, virtual_t address, struct listed_page *page)
{
    measurement.status.writes++;
    if (measurement.request.policy == POLICY_WAIT) {
        hold_owner(writer, address);
    } else if (measurement.request.policy == POLICY_RELEASE_ALL) {
        lock_release(MEASURE_ALL);
    } else if (measurement.request.policy == POLICY_RELEASE_PAGE && page != NULL) {
        lock_release_page(page);
    }
}

int lock_before_write(struct space *space, virtual_t address, pte_t *entry)
{
    bool is_measured = space->handle == measurement.space;
    bool is_shared = (*entry & PTE_SHARED) != 0;
    struct listed_page *page = NULL;
    int result = 0;

    /* Another space's private page gets a frame of its own, and disturbs nothing. */
    if ((*entry & PTE_OWNS_FRAME) && (is_measured || is_shared)) {
        page = lock_of_frame(pte_frame(*entry));
    }
    if (page != NULL) {
        address = page->address;
    } else if (!is_measured || measurement.request.selection != MEASURE_MEMORY ||
               address < measurement.locked_start || address >= measurement.locked_end) {
        return 0;
    }
    if (page != NULL && is_shared && measurement.request.policy <= POLICY_KEEP_OLD) {
        result = keep_shared_frame(page, entry);
    }
    if (result >= 0) {
        apply_policy(space, address, page);
    }
    return result;
}

static bool lists_any(virtual_t start, virtual_t end)
{
    uint32_t low = measurement.released;

    for (uint32_t high = measurement.listed; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (lock_listed(middle)->address < start) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low < measurement.listed && lock_listed(low)->address < end;
}

int lock_before_change(struct space *space, const struct space_change *change)
{
    virtual_t start = larger(change->address, measurement.locked_start);
    virtual_t end = smaller(change->address + change->size, measurement.locked_end);

    if (space->handle != measurement.space || start >= end ||
        (measurement.request.selection == MEASURE_CODE && !(change->access & PAGE_EXECUTE) &&
         !lists_any(start, end))) {
        return 0;
    }
    /* A component must not wait, and has no business changing its code. */
    if (measurement.is_component && measurement.request.policy == POLICY_WAIT) {
        return -EBUSY;
    }
    apply_policy(space, end - 1, NULL);
    return 0;
}
