#include "kernel/memory/space.h"
#include "kernel/arch/x86_64/fold.h"
#include "kernel/attest/lock.h"
#include "kernel/calls.h"
#include "kernel/cpu.h"
#include "kernel/memory/bounds.h"
#include "kernel/memory/copy.h"
#include "kernel/memory/mapping.h"
#include "kernel/memory/shadow.h"
#include "kernel/move/move_memory.h"
#include "kernel/process/component.h"

#define MAX_CHANGES    256 /* in one call, which can't be preempted */
#define CHANGES_A_COPY 16

static struct space spaces[SPACE_SLOTS];
static unsigned lowest_free = 1; /* slot 0 would share the kernel's PCID */

struct space *space_find(space_t handle)
{
    struct space *space = &spaces[SPACE_SLOT(handle)];

    return space->exists && space->handle == handle ? space : NULL;
}

struct space *space_in_slot(unsigned slot)
{
    return space_find(spaces[slot].handle);
}

int64_t space_create(enum frame_pool pool)
{
    unsigned limit = SPACE_SLOTS - (pool == POOL_COMPONENTS ? 0 : COMPONENT_SLOTS);

    while (lowest_free < SPACE_SLOTS && spaces[lowest_free].exists) {
        lowest_free++;
    }
    if (lowest_free >= limit) {
        return -EAGAIN;
    }
    struct space *space = &spaces[lowest_free];
    *space = (struct space){.handle = (space->handle | lowest_free) + SPACE_SLOTS, .pool = pool};
    return paging_create(space) != 0 ? -ENOMEM : (int64_t)space->handle;
}

int64_t serve_kernel_space_create(struct process *caller)
{
    return space_create(process_has_right(caller, RIGHT_MANAGE) ? POOL_COMPONENTS : POOL_FAVOURED);
}

int64_t serve_kernel_space_clone(struct process *caller, space_t handle)
{
    struct space *source = space_find(handle);

    if (source == NULL || source->pool == POOL_COMPONENTS) {
        return source == NULL ? -ESRCH : -EPERM;
    }
    int64_t copy = space_create(source->pool);
    if (copy >= 0 && mapping_clone(space_find((space_t)copy), source) != 0) {
        (void)mapping_empty(space_find((space_t)copy), UINT64_MAX);
        (void)serve_kernel_space_destroy(caller, (space_t)copy);
        return -ENOMEM;
    }
    return copy;
}

int64_t serve_kernel_space_destroy(struct process *, space_t handle)
{
    struct space *space = space_find(handle);

    if (space == NULL || space->users != 0) {
        return space == NULL ? -ESRCH : -EBUSY;
    }
    if (mapping_empty(space, space->pool == POOL_COMPONENTS ? UINT64_MAX : SPACE_PAGES_AT_ONCE) !=
        0) {
        return -EAGAIN;
    }
    paging_destroy(space);
    lowest_free = (unsigned)smaller(lowest_free, SPACE_SLOT(handle));
    if (space->pool == POOL_COMPONENTS) {
        move_memory_refill();
    }
    return 0;
}

/* Bulk memory is the kernel's own business: it holds devices' registers and DMA targets. */
static bool is_changeable(virtual_t address, uint64_t size)
{
    return (address | size) % PAGE_BYTES == 0 &&
           (range_within(address, size, USER_START, BULK_START) ||
            range_within(address, size, BULK_END, USER_END));
}

static int copy_range(struct space *space, const struct space_change *change)
{
    struct space *source = space_find(change->source);

    if (source == NULL) {
        return -ESRCH;
    }
    /* A heap page means nothing without its record, and only a clone copies those. */
    if (source == space || !is_changeable(change->source_address, change->size) ||
        change->source_address + change->size > HEAP_START) {
        return -EINVAL;
    }
    return mapping_copy(space, change->address, source, change->source_address, change->size,
                        change->access);
}

static int apply(struct space *space, const struct space_change *change)
{
    const unsigned write_and_execute = PAGE_WRITE | PAGE_EXECUTE;

    if (!is_changeable(change->address, change->size) ||
        (change->access & ~(PAGE_READ | write_and_execute)) != 0) {
        return -EINVAL;
    }
    if ((change->access & write_and_execute) == write_and_execute) {
        return -EACCES;
    }
    if (change->operation == SPACE_CHECK) {
        return mapping_check(space, change->address, change->size);
    }
    if (change->operation == SPACE_VACANT) {
        return mapping_check_vacant(space, change->address, change->size);
    }
    /* A stack that lay so low would have its shadow in the heap's window. */
    if (space->shadow_offset != 0 && change->address < IMAGE_START &&
        change->operation != SPACE_UNMAP) {
        return -EINVAL;
    }
    if (measurement.guards_writes && lock_before_change(space, change) != 0) {
        return -EBUSY;
    }
    switch (change->operation) {
    case SPACE_ZERO:
        return mapping_zero(space, change->address, change->size, change->access);
    case SPACE_POPULATE:
    case SPACE_SHARED:
        return mapping_populate(space, change->address, change->size, change->access,
                                change->operation == SPACE_SHARED);
    case SPACE_FILE_PRIVATE:
    case SPACE_FILE_SHARED:
        if (space->pool == POOL_COMPONENTS || change->address + change->size > HEAP_START) {
            return -EINVAL;
        }
        return mapping_file(space, change->address, change->size, change->access,
                            change->operation == SPACE_FILE_SHARED);
    case SPACE_COPY:
        return copy_range(space, change);
    case SPACE_PROTECT:
        return mapping_protect(space, change->address, change->size, change->access);
    case SPACE_HIDE:
        return mapping_hide(space, change->address, change->size);
    case SPACE_UNMAP:
        return mapping_unmap(space, change->address, change->size);
    case SPACE_ARM:
    case SPACE_RECLAIM:
    case SPACE_BOUND:
    case SPACE_ARM_PAGES:
    case SPACE_MOVE:
        return bounds_change(space, change);
    default:
        return -EINVAL;
    }
}

static int apply_and_count(struct space *space, const struct space_change *change)
{
    uint64_t before = space->usage.mapped_pages;
    int result = apply(space, change);

    space->usage.heap_pages +=
        change->address >= HEAP_START ? space->usage.mapped_pages - before : 0;
    if (result == 0 && change->operation == SPACE_UNMAP) {
        result = shadow_unmap(space, change->address, change->size);
    }
    fold_settle();
    return result;
}

int64_t serve_kernel_space_change(struct process *, space_t handle, virtual_t changes, size_t count)
{
    struct space *space = space_find(handle);
    struct space_change some[CHANGES_A_COPY];
    int result = 0;

    if (space == NULL || count > MAX_CHANGES) {
        return space == NULL ? -ESRCH : -EINVAL;
    }
    for (uint64_t i = 0; i < count && result == 0; i++) {
        if (i % CHANGES_A_COPY == 0) {
            result = copy_in(some, changes + i * sizeof *some,
                             smaller(count - i, CHANGES_A_COPY) * sizeof *some);
        }
        result = result != 0 ? result : apply_and_count(space, &some[i % CHANGES_A_COPY]);
    }
    return result;
}

/* These two only take pages away, and vm keeps no account of the heap's. */
int64_t serve_kernel_heap_unmap(struct process *caller, virtual_t address, uint64_t size)
{
    struct space_change change = {.operation = SPACE_UNMAP, .address = address, .size = size};

    return paging_has_records(address) ? apply_and_count(caller->space, &change) : -EINVAL;
}

int64_t serve_kernel_heap_reclaim(struct process *caller, virtual_t ranges, size_t count)
{
    uint64_t counted[RECLAIM_RANGES_MAX];
    int result =
        count > RECLAIM_RANGES_MAX ? -EINVAL : copy_in(counted, ranges, count * sizeof *counted);

    for (size_t i = 0; result == 0 && i < count; i++) {
        struct space_change change = {.operation = SPACE_RECLAIM,
                                      .address = counted_address(counted[i]),
                                      .size = counted_count(counted[i]) * PAGE_BYTES};
        result = apply_and_count(caller->space, &change);
    }
    return result;
}

int64_t serve_kernel_space_info(struct process *, space_t handle, virtual_t info)
{
    const struct space *space = space_find(handle);

    if (space == NULL || space->pool == POOL_COMPONENTS) {
        return space == NULL ? -ESRCH : -EPERM;
    }
    struct space_info description = {
        .mapped_pages = space->usage.mapped_pages,
        .heap_pages = space->usage.heap_pages,
        .table_frames = 1 + space->usage.heap_tables + space->usage.local_tables +
                        space->usage.other_tables + space->cell_frames,
    };
    return copy_out(info, &description, sizeof description);
}

static int transfer(space_t handle, virtual_t address, virtual_t own, uint64_t size, bool is_write)
{
    struct space *space = space_find(handle);

    if (space == NULL) {
        return -ESRCH;
    }
    if (space->pool == POOL_COMPONENTS && !process_has_right(cpu.current, RIGHT_MEMORY)) {
        return -EPERM;
    }
    return is_write ? copy_between(space, address, cpu.current->space, own, size)
                    : copy_between(cpu.current->space, own, space, address, size);
}

int64_t serve_kernel_space_read(struct process *, space_t handle, virtual_t address, virtual_t to,
                                size_t size)
{
    return transfer(handle, address, to, size, false);
}

int64_t serve_kernel_space_write(struct process *, space_t handle, virtual_t address,
                                 virtual_t from, size_t size)
{
    return transfer(handle, address, from, size, true);
}
