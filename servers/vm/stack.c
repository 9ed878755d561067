/*
 * Threads' stacks. A large one and its guard start on directory entries, so that only the top of
 * it needs a page table.
 */
#include "vm.h"

#define STACK_ALIGNMENT 16

static uint64_t round_up(uint64_t value, uint64_t unit)
{
    return (value + unit - 1) / unit * unit;
}

static int change(struct space *space, enum space_operation operation, uint64_t start, uint64_t end,
                  uint32_t access)
{
    struct space_change wanted = {
        .operation = operation, .access = access, .address = start, .size = end - start};

    return start == end ? 0 : mapping_change(space, &wanted);
}

int64_t serve_vm_map_stack(endpoint_t owner, const struct vm_stack *wanted,
                           struct vm_stack_place *place)
{
    const uint32_t writable = PAGE_READ | PAGE_WRITE;
    struct space *space = space_of_process(owner);

    if (space == NULL || space->first_stack == 0 ||
        (wanted->guard_size | wanted->size | wanted->head_size) >= USER_END) {
        return -ENOMEM;
    }
    uint64_t unit = wanted->size >= DIRECTORY_BYTES ? DIRECTORY_BYTES : PAGE_BYTES;
    uint64_t guard_size = round_up(wanted->guard_size, unit);
    uint64_t head_size = round_up(wanted->head_size, PAGE_BYTES);
    /* Room to align the start, and a page each for the top's offset and the upper guard. */
    uint64_t size = guard_size + round_up(wanted->size, PAGE_BYTES) + unit + PAGE_BYTES + head_size;

    bool is_allowed =
        limits_allow(space, size, 0) && space_may_take(space, wanted->size + head_size);
    uint64_t address =
        is_allowed ? area_pick_stack(&space->stack_areas, &space->mapped, size, space->first_stack)
                   : 0;
    if (address == 0) {
        return -ENOMEM;
    }
    uint64_t start = round_up(address, unit);
    uint64_t head = address + size - head_size;
    uint64_t end = head - PAGE_BYTES;

    int error = change(space, SPACE_ZERO, start, start + guard_size, 0);
    error =
        error ? error : change(space, SPACE_ZERO, start + guard_size, head + head_size, writable);
    error = error ? error : change(space, SPACE_PROTECT, end, head, 0);
    /* These two are touched at once, and a fault would cost more. */
    error = error ? error : change(space, SPACE_POPULATE, end - PAGE_BYTES, end, writable);
    error = error ? error
                  : change(space, SPACE_POPULATE, address + size - PAGE_BYTES, address + size,
                           writable);
    if (error) {
        change(space, SPACE_UNMAP, start, head + head_size, 0);
        return error;
    }
    *place = (struct vm_stack_place){
        .start = start, .head = head, .top = end - random_offset(PAGE_BYTES, STACK_ALIGNMENT)};
    return 0;
}
