/*
 * Everything outside the heap: images, stacks and mmap. A space's `mapped` set follows each change
 * that the kernel makes, so a random address is known to be free. The window of locals is not in
 * that set: it follows what is done to the stacks.
 */
#include "vm.h"

#define ALL_ACCESS (PAGE_READ | PAGE_WRITE | PAGE_EXECUTE)
#define ALL_FLAGS  (VM_MAP_SHARED | VM_MAP_FIXED | VM_MAP_EXCLUSIVE)

static bool lies_below(uint64_t address, uint64_t size, uint64_t limit)
{
    return (address | size) % PAGE_BYTES == 0 && address >= USER_START && address < limit &&
           size > 0 && size <= limit - address;
}

static bool keeps_pages(const struct space_change *change)
{
    return change->operation == SPACE_PROTECT || change->operation == SPACE_HIDE;
}

static struct range range_of(const struct space_change *change)
{
    return (struct range){.start = change->address, .end = change->address + change->size};
}

static bool overlaps(struct range range, uint64_t start, uint64_t end)
{
    return range.start < end && range.end > start;
}

/* The part of the range that is in the region of the space's stacks. It may be empty. */
static struct range part_in_stacks(const struct space *space, struct range range)
{
    uint64_t start = space->first_stack / STACK_REGION_BYTES * STACK_REGION_BYTES;
    uint64_t end = space->first_stack == 0 ? 0 : start + STACK_REGION_BYTES;

    return (struct range){.start = range.start > start ? range.start : start,
                          .end = range.end < end ? range.end : end};
}

/* A stack in another region would share its locals with those in this one. */
static bool suits_locals(struct space *space, const struct space_change *change)
{
    struct range range = range_of(change);

    if (keeps_pages(change) || !overlaps(range, LOCALS_START, STACK_END)) {
        return true;
    }
    if (change->operation == SPACE_UNMAP) {
        return !overlaps(range, LOCALS_START, LOCALS_END);
    }
    if (space->first_stack == 0 && space->is_program && is_in_stacks(range.start)) {
        space->first_stack = range.end - 1;
    }
    struct range part = part_in_stacks(space, range);
    return part.start == range.start && part.end == range.end;
}

/* Makes the change, and gives a stack that comes or goes the locals to match. */
static int apply(const struct space *space, const struct space_change *change)
{
    struct range part = part_in_stacks(space, range_of(change));
    bool has_locals = part.start < part.end &&
                      (change->operation == SPACE_ZERO || change->operation == SPACE_UNMAP);
    struct space_change changes[] = {
        *change,
        {.operation = change->access != 0 ? change->operation : SPACE_UNMAP,
         .access = PAGE_READ | PAGE_WRITE,
         .address = locals_address(part.start),
         .size = (part.end - part.start) << LOCALS_SCALE_BITS},
    };
    return kernel_space_change(space->handle, changes, has_locals ? 2 : 1);
}

static int check_change(struct space *space, const struct space_change *change)
{
    /* Nothing else may be put in the heap's window, or a dead address could come back to life. */
    bool protects = keeps_pages(change);
    bool maps_file =
        change->operation == SPACE_FILE_PRIVATE || change->operation == SPACE_FILE_SHARED;
    if ((change->operation > SPACE_UNMAP && !maps_file && !protects) ||
        (change->access & ~ALL_ACCESS) != 0 ||
        !lies_below(change->address, change->size, protects ? HEAP_END : HEAP_START) ||
        !suits_locals(space, change)) {
        return -EINVAL;
    }
    if ((change->access & PAGE_WRITE) && (change->access & PAGE_EXECUTE)) {
        return -EACCES;
    }
    if (change->operation == SPACE_COPY && space_of_program(change->source) == NULL) {
        return -EINVAL;
    }
    if (protects && (change->access & PAGE_WRITE) &&
        range_set_overlaps(&space->never_writable, range_of(change))) {
        return -EACCES;
    }
    bool takes_frames = change->operation == SPACE_POPULATE || change->operation == SPACE_SHARED;
    return takes_frames && !space_may_take(space, change->size) ? -ENOMEM : 0;
}

static int make_change(struct space *space, const struct space_change *change)
{
    int error = check_change(space, change);
    if (error < 0) {
        return error;
    }
    bool unlocks = !keeps_pages(change) && range_set_overlaps(&space->locked, range_of(change));
    if (!space_prepare_set(space, &space->mapped) ||
        (unlocks && !space_prepare_set(space, &space->locked))) {
        return -ENOMEM;
    }
    error = apply(space, change);
    if (keeps_pages(change)) {
        return error;
    }
    if (error < 0) {
        /* It may be partly done, and nothing unrecorded may stay mapped. */
        struct space_change undo = {
            .operation = SPACE_UNMAP, .address = change->address, .size = change->size};
        apply(space, &undo);
    }
    if (unlocks) {
        range_set_remove(&space->locked, range_of(change));
    }
    if (error < 0 || change->operation == SPACE_UNMAP) {
        range_set_remove(&space->mapped, range_of(change));
    } else {
        range_set_add(&space->mapped, range_of(change));
    }
    return error;
}

int mapping_change(struct space *space, const struct space_change *change)
{
    if (change->operation == SPACE_VACANT) {
        return range_set_overlaps(&space->mapped, range_of(change)) ? -EEXIST : 0;
    }
    bool replaces_file =
        !keeps_pages(change) && range_set_overlaps(&space->never_writable, range_of(change));
    if (replaces_file && !space_prepare_set(space, &space->never_writable)) {
        return -ENOMEM;
    }
    int error = make_change(space, change);
    if (replaces_file && error == 0) {
        range_set_remove(&space->never_writable, range_of(change));
    }
    return error;
}

static bool is_within_limits(struct space *space, const struct space_change *change)
{
    return !space->has_limits || !lies_below(change->address, change->size, HEAP_START) ||
           limits_allow(space, range_set_lacks(&space->mapped, range_of(change)), 0);
}

int mapping_file(const struct vm_file_range *request)
{
    struct space *space = space_of_process(request->process);
    if (space == NULL || !space->is_program) {
        return -ESRCH;
    }
    struct space_change change = {
        .operation = request->is_shared ? SPACE_FILE_SHARED : SPACE_FILE_PRIVATE,
        .access = request->access,
        .address = request->address,
        .size = request->size,
    };
    if (!is_within_limits(space, &change)) {
        return -ENOMEM;
    }
    if (request->may_write) {
        return mapping_change(space, &change);
    }
    if (!space_prepare_set(space, &space->never_writable)) {
        return -ENOMEM;
    }
    int error = (change.access & PAGE_WRITE) ? -EACCES : make_change(space, &change);
    if (error == 0) {
        range_set_add(&space->never_writable, range_of(&change));
    }
    return error;
}

int mapping_check(struct space *space, const struct vm_range *request)
{
    struct space_change check = {
        .operation = SPACE_CHECK, .address = request->address, .size = request->size};
    if (request->address % PAGE_BYTES != 0) {
        return -EINVAL;
    }
    if (request->size == 0) {
        return 0;
    }
    if (!lies_below(request->address, request->size, HEAP_END)) {
        return -ENOMEM;
    }
    /* Only the kernel knows what is left of the heap, and where there are locals. */
    if (request->address >= HEAP_START || is_in_locals(request->address)) {
        return kernel_space_change(space->handle, &check, 1);
    }
    return range_set_covers(&space->mapped, range_of(&check)) ? 0 : -ENOMEM;
}

int mapping_unmap(struct space *space, const struct vm_range *request)
{
    struct space_change change = {
        .operation = SPACE_UNMAP, .address = request->address, .size = request->size};
    /* Nothing is ever mapped below USER_START. */
    if (change.address < USER_START && change.address % PAGE_BYTES == 0 && change.size > 0) {
        if (change.size <= USER_START - change.address) {
            return 0;
        }
        change.size -= USER_START - change.address;
        change.address = USER_START;
    }
    return mapping_change(space, &change);
}

int64_t mapping_map(struct space *space, const struct vm_range *request)
{
    struct space_change change = {
        .operation = (request->flags & VM_MAP_SHARED) ? SPACE_SHARED : SPACE_ZERO,
        .access = request->access,
        .address = request->address,
        .size = request->size,
    };
    if ((request->flags & ~ALL_FLAGS) != 0 || change.size == 0) {
        return -EINVAL;
    }
    /* Pages get their frames when touched, but a request that could never be met fails now. */
    if (!space_may_take(space, (change.access & PAGE_WRITE) ? change.size : 0)) {
        return -ENOMEM;
    }
    if (request->flags & VM_MAP_EXCLUSIVE) {
        if (range_set_overlaps(&space->mapped, range_of(&change))) {
            return -EEXIST;
        }
    } else if (!(request->flags & VM_MAP_FIXED)) {
        change.address = area_pick(&space->areas, &space->mapped, change.size);
        if (change.address == 0) {
            return -ENOMEM;
        }
    }
    if (!is_within_limits(space, &change)) {
        return -ENOMEM;
    }
    int error = mapping_change(space, &change);
    return error < 0 ? error : (int64_t)change.address;
}
