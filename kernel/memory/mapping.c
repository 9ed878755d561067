/* A private frame is writable in a table only while no other space maps it. */
#include "kernel/memory/mapping.h"
#include "kernel/arch/x86_64/fold.h"
#include "kernel/arch/x86_64/tlb.h"
#include "kernel/arch/x86_64/vault.h"
#include "kernel/cpu.h"
#include "kernel/memory/bounds.h"
#include "kernel/memory/shadow.h"

void mapping_replace(struct space *space, struct slot slot, pte_t old, pte_t entry,
                     virtual_t address)
{
    slot_write(space, slot, old, entry);
    if ((old & PTE_PRESENT) && old != entry) {
        tlb_flush_page(space, address);
    }
}

/* The context is where the entries so far have ended. */
static int check_entry(const struct walk *walk, struct slot slot, pte_t entry, virtual_t address)
{
    virtual_t *reached = walk->context;

    (void)entry;
    if (address != *reached) {
        return -ENOMEM;
    }
    *reached = round_up(address + 1, level_span(slot.level));
    return 0;
}

int mapping_check(struct space *space, virtual_t address, uint64_t size)
{
    virtual_t reached = address;
    struct walk walk = {
        .space = space, .visit = check_entry, .keeps_lazy = true, .context = &reached};

    return paging_walk(&walk, address, size) == 0 && reached >= address + size ? 0 : -ENOMEM;
}

static int refuse_entry(const struct walk *, struct slot, pte_t, virtual_t)
{
    return -EEXIST;
}

int mapping_check_vacant(struct space *space, virtual_t address, uint64_t size)
{
    return paging_walk(&(struct walk){.space = space, .visit = refuse_entry}, address, size);
}

/* Lets go of the frame of an entry that has just been emptied. */
static void release(struct space *space, struct slot slot, pte_t entry)
{
    if ((entry & PTE_RUN) && space->users != 0 && !bounds_has_alias(slot, entry)) {
        space_count_pages(space, -1);
    }
    if (entry & PTE_OWNS_FRAME) {
        frame_release(pte_frame(entry));
    }
}

static int unmap_entry(const struct walk *walk, struct slot slot, pte_t entry, virtual_t address)
{
    mapping_replace(walk->space, slot, entry, 0, address);
    release(walk->space, slot, entry);
    return 0;
}

/*
 * This needs no flush, which would cost as much as the rest of an object's life: whatever closed
 * the last slot of a page left no entry in this space's TLB that shows a byte of it.
 */
static int reclaim_entry(const struct walk *walk, struct slot slot, pte_t entry, virtual_t)
{
    if ((entry & (PTE_RUN | PTE_BOUNDED)) && record_is_dead(record_read(slot.table, slot.index))) {
        slot_write(walk->space, slot, entry, 0);
        release(walk->space, slot, entry);
        if (!(entry & PTE_DIRTY) && frame_of(pte_frame(entry))->kind == FRAME_FREE) {
            frame_of(pte_frame(entry))->is_wiped = true;
        }
    }
    return 0;
}

/* This is the heap's busiest call, so it walks only if a table may have to go or to be folded. */
int mapping_reclaim(struct space *space, virtual_t address, uint64_t size)
{
    struct walk walk = {.space = space, .visit = reclaim_entry};
    struct slot slot;
    pte_t above = paging_find_at(space, address, DIRECTORY_LEVEL, &slot);
    uint64_t end = level_index(address, 0) + size / PAGE_BYTES;

    if (space->viewer != NULL) {
        tlb_flush_space(space->viewer);
    }
    if ((above & PTE_PRESENT) && end <= TABLE_ENTRIES) {
        slot = (struct slot){.table = pte_frame(above), .index = level_index(address, 0)};
        for (; (slot.index = table_next_used(slot.table, slot.index, end)) < end; slot.index++) {
            reclaim_entry(&walk, slot, slot_read(slot), 0);
        }
        if (frame_of(slot.table)->references > (above & PTE_WAITING ? 0 : CELL_ENTRIES)) {
            return 0;
        }
        size = PAGE_BYTES;
    }
    return paging_walk(&walk, address, size);
}

int mapping_unmap(struct space *space, virtual_t address, uint64_t size)
{
    struct walk walk = {.space = space, .visit = unmap_entry, .drops_lazy = true};

    return paging_walk(&walk, address, size);
}

static int unmap_counted(const struct walk *walk, struct slot slot, pte_t entry, virtual_t address)
{
    uint64_t *pages_left = walk->context;

    if ((entry & PTE_OWNS_FRAME) && (*pages_left)-- == 0) {
        return -EAGAIN;
    }
    return unmap_entry(walk, slot, entry, address);
}

int mapping_empty(struct space *space, uint64_t most_pages)
{
    struct walk walk = {
        .space = space, .visit = unmap_counted, .drops_lazy = true, .context = &most_pages};

    tlb_flush_space(space); /* so that no page needs a flush of its own */
    return paging_walk(&walk, 0, space->pool == POOL_COMPONENTS ? USER_END : PROGRAM_SHADOWS_END);
}

static int protect_entry(const struct walk *walk, struct slot slot, pte_t old, virtual_t address)
{
    unsigned access = *(const unsigned *)walk->context;
    pte_t still_writable = access & PAGE_WRITE ? old & PTE_WRITE : 0;

    if (!(old & PTE_RUN) && (old & PTE_BOUNDED) && bounds_reach(slot, old, address) == PAGE_BYTES) {
        mapping_replace(walk->space, slot, old, old & ~PTE_BOUNDED, address);
        old &= ~PTE_BOUNDED;
    }
    /* A run's pages must all have one access, and the bounds-MMU executes no bounded page. */
    if ((old & (PTE_RUN | PTE_HIDDEN)) || ((old & PTE_BOUNDED) && (access & PAGE_EXECUTE))) {
        return -EACCES;
    }
    mapping_replace(walk->space, slot, old, pte_with_access(old, access) | still_writable, address);
    return 0;
}

int mapping_protect(struct space *space, virtual_t address, uint64_t size, unsigned access)
{
    struct walk walk = {.space = space, .visit = protect_entry, .context = &access};

    return paging_walk(&walk, address, size);
}

/* A clone or a copy keeps the key, so it is enough that the frame has no other mapping now. */
static int hide_entry(const struct walk *walk, struct slot slot, pte_t old, virtual_t address)
{
    if ((old & (PTE_OWNS_FRAME | PTE_HIDDEN)) != PTE_OWNS_FRAME) {
        return 0;
    }
    if ((old & (PTE_RUN | PTE_BOUNDED | PTE_SHARED | PTE_FILE)) || (pte_access(old) & PAGE_WRITE) ||
        frame_of(pte_frame(old))->references != 1) {
        return -EACCES;
    }
    pte_t key = old & PTE_NO_EXECUTE ? PTE_KEY_TABLES : PTE_KEY_CODE;
    mapping_replace(walk->space, slot, old, (old & ~PTE_TAGGED) | key, address);
    frame_of(pte_frame(old))->kind = FRAME_HIDDEN;
    frame_show(pte_frame(old), false);
    return 0;
}

int mapping_hide(struct space *space, virtual_t address, uint64_t size)
{
    struct walk walk = {.space = space, .visit = hide_entry, .keeps_lazy = true};

    return cpu_has(CPU_PKU) ? paging_walk(&walk, address, size) : 0;
}

/* Writes the context's entry as it is if it is lazy, and else with a new frame. */
static int fill_entry(const struct walk *walk, struct slot slot, pte_t old, virtual_t address)
{
    pte_t entry = *(const pte_t *)walk->context;

    (void)address;
    if (!(entry & PTE_LAZY)) {
        physical_t frame = frame_allocate_zeroed(FRAME_USER, walk->space->pool);
        if (frame.address == 0) {
            return -ENOMEM;
        }
        entry |= frame.address;
    }
    slot_write(walk->space, slot, old, entry);
    return 0;
}

static int fill(struct space *space, virtual_t address, uint64_t size, pte_t entry)
{
    struct walk walk = {.space = space,
                        .visit = fill_entry,
                        .visits_gaps = true,
                        .by_page = !(entry & PTE_LAZY),
                        .fills_with = entry & PTE_LAZY ? entry : 0,
                        .context = &entry};
    int result = mapping_unmap(space, address, size);

    return result != 0 ? result : paging_walk(&walk, address, size);
}

int mapping_zero(struct space *space, virtual_t address, uint64_t size, unsigned access)
{
    return fill(space, address, size, pte_with_access(PTE_LAZY, access));
}

int mapping_file(struct space *space, virtual_t address, uint64_t size, unsigned access,
                 bool is_shared)
{
    space->has_file_pages = true;
    return fill(space, address, size,
                pte_with_access(PTE_LAZY | PTE_FILE | (is_shared ? PTE_SHARED : 0), access));
}

int mapping_populate(struct space *space, virtual_t address, uint64_t size, unsigned access,
                     bool is_shared)
{
    if (size / PAGE_BYTES > boot.system.free_frames) {
        return -ENOMEM;
    }
    return fill(space, address, size,
                pte_for_user(NO_FRAME, access) | (is_shared ? PTE_SHARED : 0));
}

static int map_next_frame(const struct walk *walk, struct slot slot, pte_t old, virtual_t address)
{
    pte_t *next = walk->context;

    (void)address;
    if (*next & PTE_OWNS_FRAME) {
        frame_of(pte_frame(*next))->references++;
    }
    slot_write(walk->space, slot, old, *next);
    *next += PAGE_BYTES;
    return 0;
}

int mapping_physical(struct space *space, virtual_t address, uint64_t size, physical_t start,
                     bool is_device)
{
    pte_t next = pte_for_user(start, PAGE_WRITE);
    struct walk walk = {.space = space,
                        .visit = map_next_frame,
                        .visits_gaps = true,
                        .by_page = true,
                        .context = &next};

    if (is_device) {
        next = (next & ~PTE_OWNS_FRAME) | PTE_UNCACHED;
    }
    return paging_walk(&walk, address, size);
}

/* Accounts for a second mapping of an entry's frame, and returns what both must now be. */
static pte_t share(pte_t entry)
{
    if (entry & PTE_OWNS_FRAME) {
        frame_of(pte_frame(entry))->references++;
    }
    return entry & PTE_SHARED ? entry : entry & ~PTE_WRITE;
}

struct copy_target {
    struct space *space;
    uint64_t distance;
    unsigned access;
    virtual_t zeros_start; /* untouched pages are put off, to be mapped with the fewest tables */
    virtual_t zeros_end;
};

static int map_zeros(struct copy_target *target, virtual_t next)
{
    virtual_t start = target->zeros_start;
    uint64_t size = target->zeros_end - start;

    target->zeros_start = target->zeros_end = next;
    return mapping_zero(target->space, start, size, target->access);
}

static int copy_entry(const struct walk *walk, struct slot slot, pte_t entry, virtual_t address)
{
    struct copy_target *target = walk->context;
    virtual_t destination = address + target->distance;
    struct slot to;

    if (slot.level > 0 || (entry & (PTE_LAZY | PTE_FILE)) == PTE_LAZY) {
        int result = destination == target->zeros_end ? 0 : map_zeros(target, destination);
        target->zeros_end += level_span(slot.level);
        return result;
    }
    if (paging_reach(target->space, destination, 0, &to) != 0) {
        return -ENOMEM;
    }
    pte_t shared = share(entry);
    mapping_replace(walk->space, slot, entry, shared, address);
    slot_write(target->space, to, 0, pte_with_access(shared, target->access));
    return 0;
}

int mapping_copy(struct space *space, virtual_t address, struct space *source,
                 virtual_t source_address, uint64_t size, unsigned access)
{
    struct copy_target target = {
        .space = space, .distance = address - source_address, .access = access};
    struct walk walk = {.space = source, .visit = copy_entry, .context = &target};
    int result = mapping_unmap(space, address, size);

    result = result != 0 ? result : paging_walk(&walk, source_address, size);
    return result != 0 ? result : map_zeros(&target, 0);
}

static int clone_table(struct space *space, physical_t copy, physical_t source, unsigned level);

static int clone_entry(struct space *space, struct slot to, struct slot from, pte_t entry)
{
    int result = 0;

    if (entry & PTE_FOLDED) {
        pte_t cell = cell_take(space, space->pool);
        if (cell == 0) {
            return -ENOMEM;
        }
        for (unsigned place = 0; place < CELL_ENTRIES && result == 0; place++) {
            struct slot inner = cell_slot(entry, from.level, place);
            struct slot copy = cell_slot(cell, from.level, place);
            if (slot_read(inner) != 0) {
                table_write(copy.table, CELL_INDEXES + copy.index, cell_index(inner));
                result = clone_entry(space, copy, inner, slot_read(inner));
            }
        }
        entry = cell | (entry & PTE_PAIR);
    } else if (from.level > 0 && (entry & PTE_PRESENT)) {
        physical_t table = table_allocate(pte_table_frames(entry), space->pool);
        if (table.address == 0) {
            return -ENOMEM;
        }
        result = clone_table(space, table, pte_frame(entry), from.level - 1);
        entry = table.address | (entry & ~PTE_ADDRESS);
    } else {
        /* The pager has not heard of the copy yet, and so could not take its pages back. */
        if ((entry & PTE_FILE) && (entry & PTE_OWNS_FRAME) && !pte_is_own_copy(entry)) {
            entry = pte_without_page(entry);
            space_count_pages(space, -1);
        }
        if (entry & PTE_OWNS_FRAME) {
            entry = share(entry);
            table_write(from.table, from.index, entry);
        }
        if (entry & (PTE_RUN | PTE_BOUNDED)) {
            record_write(to.table, to.index, record_read(from.table, from.index));
        }
    }
    table_write(to.table, to.index, entry);
    frame_of(to.table)->references++;
    return result;
}

static int clone_table(struct space *space, physical_t copy, physical_t source, unsigned level)
{
    uint32_t used = frame_of(source)->references;
    int result = 0;

    for (unsigned i = 0; result == 0 && frame_of(copy)->references < used;) {
        i = table_next_used(source, i, TABLE_ENTRIES);
        pte_t entry = table_read(source, i);
        if (!(entry & (PTE_LAZY | PTE_RUN))) {
            result = clone_entry(space, (struct slot){copy, i, level},
                                 (struct slot){source, i, level}, entry);
            i++;
            continue;
        }
        /* These come by the hundred: in a stack's top table, and in the heap's. */
        unsigned end = table_run_end(source, i, TABLE_ENTRIES, entry);
        if (entry & PTE_RUN) {
            entry &= ~PTE_WRITE;
            frame_of(pte_frame(entry))->references += end - i;
            table_fill(source, i, end, entry);
            for (unsigned index = i; index < end; index++) {
                record_write(copy, index, record_read(source, index));
            }
        }
        table_fill(copy, i, end, entry);
        frame_of(copy)->references += end - i;
        i = end;
    }
    return result;
}

int mapping_clone(struct space *copy, struct space *source)
{
    tlb_flush_space(source);
    copy->usage = source->usage;
    copy->shadow_offset = source->shadow_offset;
    copy->has_file_pages = source->has_file_pages;
    int result =
        clone_table(copy, vault_root(copy->handle), vault_root(source->handle), ROOT_LEVEL);
    fold_inherit(copy, source);
    copy->usage.peak_pages = copy->usage.mapped_pages;
    return result;
}
