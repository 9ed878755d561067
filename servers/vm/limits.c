/* A program's limits on memory, and the count of what it has locked. */
#include "vm.h"

int64_t serve_vm_space_limit(endpoint_t, const struct vm_limits *limits)
{
    struct space *space = space_of_program(limits->space);

    if (space == NULL) {
        return -ESRCH;
    }
    space->has_limits = true;
    space->most_mapped = limits->mapped;
    space->most_heap = limits->heap;
    space->most_locked = limits->locked;
    return 0;
}

static bool fits(uint64_t used, uint64_t more, uint64_t most)
{
    return more == 0 || (used <= most && more <= most - used);
}

/* The heap counts by its frames: the addresses of its runs are many, and cost nothing. */
bool limits_allow(const struct space *space, uint64_t mapped_bytes, uint64_t heap_bytes)
{
    struct space_info info;

    if (!space->has_limits) {
        return true;
    }
    uint64_t heap = kernel_space_info(space->handle, &info) == 0 ? info.heap_pages * PAGE_BYTES : 0;
    return fits(heap, heap_bytes, space->most_heap) &&
           fits(heap + space->mapped.bytes, mapped_bytes + heap_bytes, space->most_mapped);
}

static int check_lockable(struct space *space, struct range range)
{
    uint64_t most = space->has_limits ? space->most_locked : VM_DEFAULT_LOCKED_BYTES;

    if (space->user == ROOT_USER) {
        return 0;
    }
    if (most == 0) {
        return -EPERM;
    }
    return fits(space->locked.bytes, range_set_lacks(&space->locked, range), most) ? 0 : -ENOMEM;
}

int64_t serve_vm_lock(endpoint_t owner, const struct vm_range *wanted)
{
    struct space *space = space_of_process(owner);
    struct range range = {.start = wanted->address, .end = wanted->address + wanted->size};
    int error = space == NULL ? -ENOMEM : mapping_check(space, wanted);

    if (error == 0 && wanted->access != 0) {
        error = check_lockable(space, range);
    }
    /* The heap has its frames from malloc to free, so there is nothing to remember. */
    if (error < 0 || wanted->size == 0 || wanted->address >= HEAP_START) {
        return error;
    }
    if (!space_prepare_set(space, &space->locked)) {
        return -EAGAIN;
    }
    if (wanted->access != 0) {
        range_set_add(&space->locked, range);
    } else {
        range_set_remove(&space->locked, range);
    }
    return 0;
}

int64_t serve_vm_find(endpoint_t owner, const struct vm_range *wanted, struct vm_range *reply)
{
    struct space *space = space_of_process(owner);

    if (space == NULL) {
        return -ENOMEM;
    }
    struct range found = range_set_find(
        wanted->flags & VM_FIND_LOCKED ? &space->locked : &space->mapped,
        (struct range){.start = wanted->address, .end = wanted->address + wanted->size});
    *reply = (struct vm_range){.address = found.start, .size = found.end - found.start};
    return found.start < found.end ? 0 : -ENOENT;
}
