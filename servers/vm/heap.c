/* The heap's window. Nothing here calls malloc, so vm's own allocator can be served directly. */
#include "vm.h"

#define PLAIN_LIMIT ((HEAP_END - HEAP_START) / 2)

static int unmap(const struct space *space, uint64_t address, uint64_t size)
{
    struct space_change change = {.operation = SPACE_UNMAP, .address = address, .size = size};
    return kernel_space_change(space->handle, &change, 1);
}

/* The heap gets its frames at once, so that it is malloc that fails when memory runs out. */
static int populate(const struct space *space, uint64_t address, uint64_t size)
{
    if (!space_may_take(space, size)) {
        return -ENOMEM;
    }
    struct space_change change = {.operation = SPACE_POPULATE,
                                  .access = PAGE_READ | PAGE_WRITE,
                                  .address = address,
                                  .size = size};
    int error = kernel_space_change(space->handle, &change, 1);
    if (error < 0) {
        unmap(space, address, size);
    }
    return error;
}

int64_t heap_set_break(struct space *space, uint64_t size)
{
    struct heap *heap = &space->heap;
    if (size % PAGE_BYTES != 0) {
        return -EINVAL;
    }
    if (size > PLAIN_LIMIT) {
        return -ENOMEM;
    }
    if (heap->plain_start == 0) {
        heap->plain_start = HEAP_START + random_offset(PLAIN_LIMIT, PAGE_BYTES);
    }
    int error = 0;
    if (size > heap->plain_size) {
        error = populate(space, heap->plain_start + heap->plain_size, size - heap->plain_size);
    } else if (size < heap->plain_size) {
        error = unmap(space, heap->plain_start + size, heap->plain_size - size);
    }
    if (error < 0) {
        return error;
    }
    heap->plain_size = size;
    return (int64_t)heap->plain_start;
}
