/*
 * A run's pages are neighbours in one table and are all that map its frame in their space, so the
 * table itself says which pages are aliases. Each byte of the frame is in at most one slot, and a
 * record is written only before its page is mapped, or to move a slot forward. Hence no process
 * can make one of its slots show another's bytes.
 */
#include "kernel/memory/bounds.h"
#include "kernel/arch/x86_64/tlb.h"
#include "kernel/calls.h"
#include "kernel/cpu.h"
#include "kernel/memory/mapping.h"
#include "kernel/process/process.h"
#include <riffle/bounds.h>
#include <string.h>

/* Entries of one table, from `first` up to `end`. */
struct extent {
    unsigned first;
    unsigned end;
};

static bool cpu_checks_bounds(void)
{
    return boot.system.options.heap == HEAP_BOUNDS;
}

static bool is_alias(physical_t table, unsigned index, pte_t entry)
{
    return ((table_read(table, index) ^ entry) & (PTE_ADDRESS | PTE_RUN)) == 0;
}

static struct extent run_around(struct slot slot, pte_t entry)
{
    struct extent run = {.first = slot.index, .end = slot.index + 1};

    while (run.first > 0 && is_alias(slot.table, run.first - 1, entry)) {
        run.first--;
    }
    while (run.end < TABLE_ENTRIES && is_alias(slot.table, run.end, entry)) {
        run.end++;
    }
    return run;
}

bool bounds_ends_run(struct slot slot, pte_t entry)
{
    return slot.index + 1 == TABLE_ENTRIES || !is_alias(slot.table, slot.index + 1, entry);
}

/* Without the instruction that opens a slot, it has to be live from the start. */
static uint64_t fresh_slot(uint32_t number, uint32_t capacity, unsigned index)
{
    bool is_armed = cpu_checks_bounds();

    return record_of((struct heap_slot){.start = number * capacity,
                                        .capacity = capacity,
                                        .size = is_armed ? 0 : capacity,
                                        .state = is_armed ? SLOT_ARMED : SLOT_LIVE},
                     index);
}

static int arm(struct space *space, virtual_t address, uint64_t pages, uint32_t capacity)
{
    struct slot slot;

    if (capacity == 0 || capacity > PAGE_BYTES || capacity % SLOT_UNIT != 0 ||
        pages != run_pages(capacity, cpu_checks_bounds()) ||
        level_index(address, 0) + pages > TABLE_ENTRIES) {
        return -EINVAL;
    }
    if (paging_reach(space, address, 0, &slot) != 0) {
        return -ENOMEM;
    }
    unsigned end = slot.index + (unsigned)pages;
    if (table_next_used(slot.table, slot.index, end) != end) {
        return -EEXIST;
    }
    physical_t frame = frame_allocate_zeroed(FRAME_USER, space->pool);
    if (frame.address == 0) {
        return -ENOMEM;
    }
    pte_t entry =
        pte_for_user(frame, PAGE_WRITE) | PTE_RUN | (cpu_checks_bounds() ? PTE_BOUNDED : 0);
    uint32_t slots = run_slots(capacity);
    for (uint32_t page = 0; page < pages; page++) {
        uint32_t second = page + (uint32_t)pages;
        record_write(slot.table, slot.index + page,
                     fresh_slot(page, capacity, 0) |
                         (second < slots ? fresh_slot(second, capacity, 1) : 0));
        table_write(slot.table, slot.index + page, entry);
    }
    frame_of(frame)->references = (uint32_t)pages;
    frame_of(slot.table)->references += (uint32_t)pages;
    space_count_pages(space, 1);
    return 0;
}

static bool is_dead(uint64_t record)
{
    uint32_t second = record_slot(record, 1).state;

    return record_slot(record, 0).state == SLOT_DEAD &&
           (second == SLOT_DEAD || second == SLOT_UNUSED);
}

/*
 * This needs no flush, which would cost as much as the rest of an object's life: whatever closed
 * the last slot of a page left no entry in this space's TLB that shows a byte of it.
 */
static int reclaim(struct space *space, virtual_t address, uint64_t pages)
{
    struct slot slot;
    pte_t entry = paging_find(space, address, &slot);

    if (!(entry & PTE_RUN)) {
        return -EINVAL;
    }
    struct extent run = run_around(slot, entry);
    if (run.first != slot.index || run.end - run.first != pages) {
        return -EINVAL;
    }
    for (unsigned index = run.first; index < run.end; index++) {
        if (!is_dead(record_read(slot.table, index))) {
            return -EBUSY;
        }
    }
    for (unsigned index = run.first; index < run.end; index++) {
        table_write(slot.table, index, 0);
    }
    frame_of(pte_frame(entry))->references -= (uint32_t)pages - 1;
    frame_release(pte_frame(entry));
    if (space->viewer != NULL) {
        tlb_flush_space(space->viewer);
    }
    frame_of(slot.table)->references -= (uint32_t)pages;
    space_count_pages(space, -1);
    /* An unmapping frees the tables that it leaves empty. */
    return frame_of(slot.table)->references == 0 ? mapping_unmap(space, address, PAGE_BYTES) : 0;
}

static int bound(struct space *space, virtual_t address, uint32_t bytes)
{
    struct slot slot;
    pte_t old = paging_find(space, address, &slot);

    if (!cpu_checks_bounds() || bytes > PAGE_BYTES || !(old & PTE_OWNS_FRAME) || (old & PTE_RUN) ||
        (pte_access(old) & PAGE_EXECUTE)) {
        return -EINVAL;
    }
    if ((old & PTE_BOUNDED) && is_dead(record_read(slot.table, slot.index))) {
        return -EINVAL;
    }
    struct heap_slot live = {.capacity = PAGE_BYTES, .size = bytes, .state = SLOT_LIVE};
    record_write(slot.table, slot.index, record_of(live, 0));
    slot_write(space, slot, old, bytes == PAGE_BYTES ? old & ~PTE_BOUNDED : old | PTE_BOUNDED);
    tlb_flush_page(space, address);
    return 0;
}

int bounds_change(struct space *space, const struct space_change *change)
{
    uint64_t pages = change->size / PAGE_BYTES;

    if (pages == 0 || !paging_has_records(change->address)) {
        return -EINVAL;
    }
    switch (change->operation) {
    case SPACE_ARM:
        return arm(space, change->address, pages, change->object_bytes);
    case SPACE_RECLAIM:
        return reclaim(space, change->address, pages);
    default:
        return pages == 1 ? bound(space, change->address, change->object_bytes) : -EINVAL;
    }
}

uint64_t bounds_reach(struct slot slot, pte_t entry, virtual_t address)
{
    uint64_t offset = address % PAGE_BYTES;

    if (!(entry & PTE_BOUNDED)) {
        bool is_closed = (entry & PTE_RUN) && pte_access(entry) == 0;
        return is_closed ? 0 : PAGE_BYTES - offset;
    }
    uint64_t record = record_read(slot.table, slot.index);
    for (unsigned index = 0; index < SLOTS_PER_PAGE; index++) {
        struct heap_slot part = record_slot(record, index);
        if (part.state == SLOT_LIVE && offset >= part.start && offset < part.start + part.size) {
            return part.start + part.size - offset;
        }
    }
    return 0;
}

int bounds_make_run_writable(struct space *space, virtual_t address, struct slot slot)
{
    physical_t shared = pte_frame(slot_read(slot));
    struct extent run = run_around(slot, slot_read(slot));
    uint32_t aliases = run.end - run.first;
    physical_t own = shared;

    if (frame_of(shared)->references > aliases) {
        own = frame_allocate(FRAME_USER, space->pool);
        if (own.address == 0) {
            return -ENOMEM;
        }
        memcpy(direct_map(own), direct_map(shared), PAGE_BYTES);
        frame_of(own)->references = aliases;
        frame_of(shared)->references -= aliases;
    }
    virtual_t table_start = address - address % DIRECTORY_BYTES;
    for (unsigned index = run.first; index < run.end; index++) {
        pte_t entry = (table_read(slot.table, index) & ~PTE_ADDRESS) | own.address;
        table_write(slot.table, index, entry & PTE_PRESENT ? entry | PTE_WRITE : entry);
        /* An entry that is merely still read-only costs a harmless fault at worst. */
        if (own.address != shared.address) {
            tlb_flush_page(space, table_start + index * PAGE_BYTES);
        }
    }
    return 0;
}

/* The entry of a page of one of the current process's runs, or zero. */
static pte_t find_own_run(virtual_t address, struct slot *slot)
{
    pte_t entry = address < USER_END ? paging_find(cpu.current->space, address, slot) : 0;

    return entry & PTE_RUN ? entry : 0;
}

int64_t serve_kernel_slot_record(struct process *, virtual_t address)
{
    struct slot slot;

    return find_own_run(address, &slot) != 0 ? record_read(slot.table, slot.index) : 0;
}

int64_t serve_kernel_slot_close(struct process *, virtual_t address)
{
    struct space *space = cpu.current->space;
    struct slot slot;
    pte_t entry = find_own_run(address, &slot);

    if (entry == 0 || cpu_checks_bounds()) {
        return 0;
    }
    uint64_t record = record_read(slot.table, slot.index);
    struct heap_slot closing = record_find(record, address);
    if (closing.state == SLOT_LIVE) {
        closing.state = SLOT_DEAD;
        record_write(slot.table, slot.index, record_of(closing, 0));
        slot_write(space, slot, entry, pte_with_access(entry, 0));
        tlb_flush_page(space, address);
    }
    return record;
}
