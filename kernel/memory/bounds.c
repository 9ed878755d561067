/*
 * A run's pages lie in one table, with nothing else between them, and are all that map its frame in
 * their space. So the table itself says which pages are aliases. Each byte of the frame is in at
 * most one slot that is not dead, and no page shows a byte for two slots in turn. Hence no process
 * can make one of its slots show another's bytes, or bring an address back.
 */
#include "kernel/memory/bounds.h"
#include "kernel/arch/x86_64/strings.h"
#include "kernel/arch/x86_64/tlb.h"
#include "kernel/calls.h"
#include "kernel/memory/mapping.h"
#include "kernel/process/process.h"
#include <string.h>

static bool cpu_checks_bounds(void)
{
    return boot.system.options.heap == HEAP_BOUNDS;
}

/* The run's next page in a direction, past any that are reclaimed. TABLE_ENTRIES if it has none. */
static unsigned next_alias(struct slot slot, pte_t entry, unsigned index, int step)
{
    pte_t other = 0;

    if (step > 0) {
        index = table_next_used(slot.table, index + 1, TABLE_ENTRIES);
        other = index < TABLE_ENTRIES ? table_read(slot.table, index) : 0;
    } else {
        uint32_t capacity = record_slot(record_read(slot.table, slot.index), 0).capacity;
        for (uint32_t left = run_slots(capacity); other == 0 && index > 0 && --left > 0;) {
            other = table_read(slot.table, --index);
        }
    }
    return (other ^ entry) & (PTE_ADDRESS | PTE_RUN) ? TABLE_ENTRIES : index;
}

static unsigned first_alias(struct slot slot, pte_t entry)
{
    unsigned first = slot.index;

    for (unsigned index = first; index < TABLE_ENTRIES;
         index = next_alias(slot, entry, index, -1)) {
        first = index;
    }
    return first;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares `index` */
#define FOR_EACH_ALIAS(index, slot, entry)                                                         \
    for (unsigned index = first_alias(slot, entry); (index) < TABLE_ENTRIES;                       \
         (index) = next_alias(slot, entry, index, 1))
/* NOLINTEND(bugprone-macro-parentheses) */

bool bounds_has_alias(struct slot slot, pte_t entry)
{
    return frame_of(pte_frame(entry))->references > 1 &&
           (next_alias(slot, entry, slot.index, 1) < TABLE_ENTRIES ||
            next_alias(slot, entry, slot.index, -1) < TABLE_ENTRIES);
}

void bounds_protect_run(struct slot slot, pte_t entry)
{
    FOR_EACH_ALIAS (index, slot, entry) {
        table_write(slot.table, index, table_read(slot.table, index) & ~PTE_WRITE);
    }
}

/* Without the instruction that opens a slot, it has to be live from the start. */
uint64_t bounds_fresh_record(uint32_t start, uint32_t half, uint32_t capacity)
{
    bool is_armed = cpu_checks_bounds();
    struct heap_slot slot = {.start = start,
                             .capacity = capacity,
                             .size = is_armed ? 0 : capacity,
                             .state = is_armed ? SLOT_ARMED : SLOT_LIVE};
    uint64_t record = record_of(slot, 0);

    slot.start += half;
    return record | (slot.start + capacity <= PAGE_BYTES ? record_of(slot, 1) : 0);
}

int bounds_reach_vacant(struct space *space, virtual_t address, unsigned level, uint64_t count,
                        struct slot *slot)
{
    uint64_t end = level_index(address, level) + count;

    if (end > TABLE_ENTRIES) {
        return -EINVAL;
    }
    if (paging_reach(space, address, level, slot) != 0) {
        return -ENOMEM;
    }
    return table_next_used(slot->table, slot->index, (unsigned)end) == end ? 0 : -EEXIST;
}

static int arm(struct space *space, virtual_t address, uint64_t pages, uint32_t capacity)
{
    struct slot slot;

    if (capacity == 0 || capacity > PAGE_BYTES || capacity % SLOT_UNIT != 0 ||
        pages != run_pages(capacity, cpu_checks_bounds())) {
        return -EINVAL;
    }
    int result = bounds_reach_vacant(space, address, 0, pages, &slot);
    physical_t frame = result == 0 ? frame_allocate_zeroed(FRAME_USER, space->pool) : NO_FRAME;
    if (frame.address == 0) {
        return result != 0 ? result : -ENOMEM;
    }
    for (uint32_t page = 0; page < pages; page++) {
        record_write(slot.table, slot.index + page,
                     bounds_fresh_record(page * capacity, (uint32_t)pages * capacity, capacity));
    }
    table_fill(slot.table, slot.index, slot.index + (unsigned)pages,
               pte_for_user(frame, PAGE_WRITE) | PTE_RUN | (cpu_checks_bounds() ? PTE_BOUNDED : 0));
    frame_of(frame)->references = (uint32_t)pages;
    frame_of(slot.table)->references += (uint32_t)pages;
    space_count_pages(space, 1);
    return 0;
}

/* A buffer is often used only at its start. A later page that stays clean needs no wiping. */
static int arm_pages(struct space *space, virtual_t address, uint64_t pages)
{
    struct slot slot;
    int result =
        cpu_checks_bounds() ? bounds_reach_vacant(space, address, 0, pages, &slot) : -EINVAL;

    for (uint64_t page = 0; result == 0 && page < pages; page++, slot.index++) {
        physical_t frame = frame_allocate_zeroed(FRAME_USER, space->pool);
        if (frame.address == 0) {
            return -ENOMEM;
        }
        record_write(slot.table, slot.index, bounds_fresh_record(0, PAGE_BYTES, PAGE_BYTES));
        pte_t entry = pte_for_user(frame, PAGE_WRITE) | PTE_BOUNDED;
        slot_write(space, slot, 0, page == 0 ? entry : entry & ~PTE_DIRTY);
    }
    return result;
}

static int bound(struct space *space, virtual_t address, uint32_t bytes)
{
    struct slot slot;
    pte_t old = paging_find(space, address, &slot);

    if (!cpu_checks_bounds() || bytes > PAGE_BYTES || !(old & PTE_OWNS_FRAME) || (old & PTE_RUN) ||
        (pte_access(old) & PAGE_EXECUTE)) {
        return -EINVAL;
    }
    if ((old & PTE_BOUNDED) && record_is_dead(record_read(slot.table, slot.index))) {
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
        return mapping_reclaim(space, change->address, change->size);
    case SPACE_ARM_PAGES:
        return arm_pages(space, change->address, pages);
    case SPACE_MOVE:
        return bounds_move(space, change->address, change->source_address, change->size);
    default:
        return pages == 1 ? bound(space, change->address, change->object_bytes) : -EINVAL;
    }
}

uint64_t bounds_record_reach(uint64_t record, uint64_t offset)
{
    for (unsigned index = 0; index < SLOTS_PER_PAGE; index++) {
        struct heap_slot part = record_slot(record, index);
        if (part.state == SLOT_LIVE && offset >= part.start && offset < part.start + part.size) {
            return part.start + part.size - offset;
        }
    }
    return 0;
}

uint64_t bounds_reach(struct slot slot, pte_t entry, virtual_t address)
{
    uint64_t offset = address % PAGE_BYTES;

    if (!(entry & PTE_BOUNDED)) {
        bool is_closed = (entry & PTE_RUN) && pte_access(entry) == 0;
        return is_closed ? 0 : PAGE_BYTES - offset;
    }
    return bounds_record_reach(record_read(slot.table, slot.index), offset);
}

int bounds_make_run_writable(struct space *space, virtual_t address, struct slot slot)
{
    pte_t old = slot_read(slot);
    physical_t shared = pte_frame(old);
    physical_t own = shared;
    uint32_t aliases = 0;

    FOR_EACH_ALIAS (index, slot, old) {
        aliases++;
    }
    if (frame_of(shared)->references > aliases) {
        own = frame_allocate(FRAME_USER, space->pool);
        if (own.address == 0) {
            return -ENOMEM;
        }
        copy_bytes(direct_map(own), direct_map(shared), PAGE_BYTES);
        frame_of(own)->references = aliases;
        frame_of(shared)->references -= aliases;
    }
    virtual_t table_start = address - address % DIRECTORY_BYTES;
    FOR_EACH_ALIAS (index, slot, old) {
        pte_t entry = (table_read(slot.table, index) & ~PTE_ADDRESS) | own.address;
        table_write(slot.table, index, entry & PTE_PRESENT ? entry | PTE_WRITE : entry);
        /* An entry that is merely still read-only costs a harmless fault at worst. */
        if (own.address != shared.address) {
            tlb_flush_page(space, table_start + index * PAGE_BYTES);
        }
    }
    return 0;
}

pte_t bounds_find(const struct space *space, virtual_t address, struct slot *slot)
{
    pte_t entry = paging_has_records(address) ? paging_find(space, address, slot) : 0;

    return entry & (PTE_RUN | PTE_BOUNDED) ? entry : 0;
}

/* What the two instructions do. Returns the record as it was. */
static int64_t advance(struct space *space, virtual_t address, enum slot_state from, uint64_t size)
{
    struct slot slot;
    pte_t entry = bounds_find(space, address, &slot);
    uint64_t record = entry != 0 ? record_read(slot.table, slot.index) : 0;

    for (unsigned index = 0; index < SLOTS_PER_PAGE; index++) {
        struct heap_slot part = record_slot(record, index);
        if (part.state != from || part.start != address % PAGE_BYTES || size > part.capacity) {
            continue;
        }
        if (!cpu_checks_bounds()) {
            /* The neighbours' pages go on showing these bytes. */
            if (!(entry & PTE_WRITE)) {
                return 0;
            }
            memset(direct_map(physical_at(pte_frame(entry), part.start)), 0, part.capacity);
            slot_write(space, slot, entry, pte_with_access(entry, 0));
        }
        uint64_t other = record ^ record_of(part, index);
        part.size = from == SLOT_ARMED ? (uint32_t)size : part.size;
        part.state++;
        record_write(slot.table, slot.index, other | record_of(part, index));
        tlb_flush_page(space, address);
    }
    return record;
}

int64_t serve_kernel_slot_open(struct process *caller, virtual_t address, uint64_t size)
{
    return advance(caller->space, address, SLOT_ARMED, size);
}

int64_t serve_kernel_slot_close(struct process *caller, virtual_t address)
{
    return advance(caller->space, address, SLOT_LIVE, 0);
}

int64_t serve_kernel_slot_record(struct process *caller, virtual_t address)
{
    return advance(caller->space, address, SLOT_ARMED, UINT64_MAX);
}
