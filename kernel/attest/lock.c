/*
 * Locking and releasing. A locked frame has a reference from the list and a mark that leads back to
 * it, and no entry through which it could change is writable. So each write to it comes to
 * lock_write.c first, and nothing on a fast path needs to know.
 */
#include "kernel/attest/lock.h"
#include "kernel/arch/x86_64/paging.h"
#include "kernel/arch/x86_64/strings.h"
#include "kernel/arch/x86_64/tlb.h"
#include "kernel/attest/hold.h"
#include "kernel/memory/bounds.h"
#include <string.h>

struct batch {
    struct walk walk;
    uint64_t left;
    bool has_shared_frames;
};

struct measurement measurement;

static struct listed_page *list[MEASURE_MAX_PAGES / LISTED_PER_FRAME];

struct listed_page *lock_listed(uint32_t index)
{
    return &list[index / LISTED_PER_FRAME][index % LISTED_PER_FRAME];
}

struct listed_page *lock_of_frame(physical_t frame)
{
    uint32_t mark = frame_of(frame)->lock;

    return mark == 0 ? NULL : lock_listed(mark - 1);
}

int lock_duplicate(physical_t frame, physical_t *copy)
{
    if (copy->address == 0) {
        *copy = frame_allocate(FRAME_KERNEL, POOL_FAVOURED);
        if (copy->address == 0) {
            return -ENOMEM;
        }
        frame_show(frame, true);
        copy_bytes(direct_map(*copy), direct_map(frame), PAGE_BYTES);
        frame_show(frame, false);
    }
    return 0;
}

/* A component's writable memory is never locked, as the system would stop with it. */
static bool is_selected(pte_t entry, virtual_t address)
{
    bool is_constant = measurement.is_component && pte_access(entry) == PAGE_READ &&
                       address >= IMAGE_START && address < IMAGE_END;

    return (entry & PTE_OWNS_FRAME) && (measurement.request.selection == MEASURE_MEMORY ||
                                        (pte_access(entry) & PAGE_EXECUTE) || is_constant);
}

static int append(pte_t entry, virtual_t address)
{
    uint32_t index = measurement.listed;

    if (index == MEASURE_MAX_PAGES) {
        return -ENOSPC;
    }
    if (index % LISTED_PER_FRAME == 0) {
        physical_t room = frame_allocate(FRAME_KERNEL, POOL_COMPONENT_HEAPS);
        if (room.address == 0) {
            return -ENOMEM;
        }
        list[index / LISTED_PER_FRAME] = direct_map(room);
    }
    struct listed_page *page = lock_listed(index);
    struct listed_page *alias = lock_of_frame(pte_frame(entry));
    *page = (struct listed_page){
        .address = address, .access = pte_access(entry), .frame = pte_frame(entry)};
    if (alias != NULL) {
        page->pending = alias->pending;
        alias->pending = NO_FRAME;
    }
    frame_of(page->frame)->references++;
    frame_of(page->frame)->lock = ++measurement.listed;
    return 0;
}

static void protect(struct space *space, struct slot slot, pte_t entry)
{
    if (entry & PTE_WRITE) {
        slot_write(space, slot, entry, entry & ~PTE_WRITE);
        tlb_flush_space(space);
    }
}

static int lock_entry(const struct walk *walk, struct slot slot, pte_t entry, virtual_t address)
{
    struct batch *batch = CONTAINER_OF(walk, struct batch, walk);

    /* The frame of a run is listed once, at its first page. */
    if (!is_selected(entry, address) ||
        ((entry & PTE_RUN) && lock_of_frame(pte_frame(entry)) != NULL)) {
        return 0;
    }
    measurement.locked_end = address;
    int result = batch->left == 0 ? BATCH_IS_FULL : append(entry, address);
    if (result != 0) {
        return result;
    }
    measurement.locked_end += PAGE_BYTES;
    batch->left--;
    if (measurement.guards_writes) {
        protect(walk->space, slot, entry);
        batch->has_shared_frames |= (entry & (PTE_SHARED | PTE_FILE)) != 0;
        if (entry & PTE_RUN) {
            bounds_protect_run(slot, entry);
            tlb_flush_space(walk->space);
        }
    }
    return 0;
}

static int protect_alias(const struct walk *walk, struct slot slot, pte_t entry, virtual_t address)
{
    (void)address;
    if ((entry & PTE_SHARED) && lock_of_frame(pte_frame(entry)) != NULL) {
        protect(walk->space, slot, entry);
    }
    return 0;
}

/* Nothing says who maps a frame. A whole space has no partial directory, so this can't fail. */
static void protect_aliases(void)
{
    for (unsigned slot = 0; slot < SPACE_SLOTS; slot++) {
        struct space *space = space_in_slot(slot);
        if (space != NULL && space->pool != POOL_COMPONENTS) {
            (void)paging_walk(&(struct walk){.space = space, .visit = protect_alias}, 0, USER_END);
        }
    }
}

int64_t lock_more(struct space *space, uint64_t count)
{
    virtual_t end = measurement.request.start + measurement.request.size;
    struct batch batch = {.walk = {.space = space, .visit = lock_entry}, .left = count};
    int result = paging_walk(&batch.walk, measurement.locked_end, end - measurement.locked_end);

    if (result == 0) {
        measurement.locked_end = end;
    }
    if (batch.has_shared_frames) {
        protect_aliases();
    }
    return result < 0 ? result : (int64_t)(count - batch.left);
}

void lock_release_page(struct listed_page *page)
{
    if (page->frame.address == 0) {
        return;
    }
    if (page->pending.address != 0) {
        copy_bytes(direct_map(page->frame), direct_map(page->pending), PAGE_BYTES);
        frame_free(page->pending);
        page->pending = NO_FRAME;
    }
    if (lock_of_frame(page->frame) == page) {
        frame_of(page->frame)->lock = 0;
    }
    frame_release(page->frame);
    page->frame = NO_FRAME;
}

/* Entries stay read-only: the next write to each faults, and finds nothing in its way. */
void lock_release(uint64_t count)
{
    for (; measurement.released < smaller(count, measurement.listed); measurement.released++) {
        lock_release_page(lock_listed(measurement.released));
    }
    measurement.locked_start = measurement.released < measurement.listed
                                   ? lock_listed(measurement.released)->address
                                   : measurement.locked_end;
    measurement.status.waited_ns += hold_release_below(measurement.locked_start);
}

void lock_forget(void)
{
    lock_release(MEASURE_ALL);
    for (uint32_t index = measurement.listed; index-- > 0;) {
        struct listed_page *page = lock_listed(index);
        if (page->copy.address != 0) {
            frame_free(page->copy);
        }
        if (index % LISTED_PER_FRAME == 0) {
            frame_free(direct_map_physical(page));
        }
    }
    memset(&measurement, 0, sizeof measurement);
}
