/*
 * An object gets its frames at once, so that it is malloc that fails when memory runs out. A
 * program's large one gets them in slices. Its heap stays as it is meanwhile.
 */
#include "extension.h"

#include <stdlib.h>

#define BYTES_A_SLICE (8UL << 20)

static TAILQ_HEAD(, extension) queue = TAILQ_HEAD_INITIALIZER(queue);

/* Lets only so many bytes of the page be touched. */
static struct space_change bounding(uint64_t page, uint64_t bytes)
{
    return (struct space_change){.operation = SPACE_BOUND,
                                 .address = page,
                                 .size = PAGE_BYTES,
                                 .object_bytes = (uint32_t)bytes};
}

static bool is_last_step(const struct space *space, const struct extension *extension)
{
    return !space->is_program || whole_pages(extension->to) <= extension->filled + BYTES_A_SLICE;
}

/* The object is in its new place, so nothing may fail now. A page of code goes without bounds. */
static void finish_move(const struct space *space, const struct extension *extension)
{
    uint64_t address = extension->address;
    uint64_t from = extension->from;
    uint64_t to = extension->to;
    struct space_change changes[4] = {
        {.operation = SPACE_UNMAP, .address = extension->source, .size = whole_pages(from)}};
    size_t count = 1;
    if (whole_pages(to) < whole_pages(from)) {
        changes[count++] = (struct space_change){.operation = SPACE_UNMAP,
                                                 .address = address + whole_pages(to),
                                                 .size = whole_pages(from) - whole_pages(to)};
    }
    if (heap_boot_mode() == HEAP_BOUNDS && from % PAGE_BYTES != 0 && to >= whole_pages(from)) {
        changes[count++] = bounding(address + whole_pages(from) - PAGE_BYTES, PAGE_BYTES);
    }
    if (heap_boot_mode() == HEAP_BOUNDS && to % PAGE_BYTES != 0) {
        changes[count++] = bounding(address + whole_pages(to) - PAGE_BYTES, to % PAGE_BYTES);
    }
    kernel_space_change(space->handle, changes, count);
}

static int64_t step(struct space *space, struct extension *extension)
{
    uint64_t address = extension->address;
    uint64_t to = extension->to;
    bool is_last = is_last_step(space, extension);
    bool moves = extension->source != 0;
    uint64_t end = is_last ? whole_pages(to) : extension->filled + BYTES_A_SLICE;
    end = end > extension->filled ? end : extension->filled;
    struct space_change changes[2];
    size_t count = 0;
    if (end > extension->filled) {
        changes[count++] = (struct space_change){.operation = SPACE_POPULATE,
                                                 .access = PAGE_READ | PAGE_WRITE,
                                                 .address = address + extension->filled,
                                                 .size = end - extension->filled};
    }
    if (is_last && moves) {
        changes[count++] = (struct space_change){.operation = SPACE_MOVE,
                                                 .address = address,
                                                 .source_address = extension->source,
                                                 .size = whole_pages(extension->from)};
    } else if (is_last && heap_boot_mode() == HEAP_BOUNDS && to % PAGE_BYTES != 0) {
        changes[count++] = bounding(address + whole_pages(to) - PAGE_BYTES, to % PAGE_BYTES);
    }
    bool fits = is_last || space_may_take(space, to - extension->filled);
    int error = fits ? kernel_space_change(space->handle, changes, count) : -ENOMEM;
    if (error < 0) {
        uint64_t kept = moves ? 0 : whole_pages(extension->from);
        heap_unmap(space, address + kept, end - kept);
        return error;
    }
    extension->filled = end;
    if (!is_last) {
        return REPLY_LATER;
    }
    if (moves) {
        finish_move(space, extension);
    } else if (heap_boot_mode() == HEAP_PLAIN) {
        space->heap.plain_size = to;
    }
    return (int64_t)address;
}

int64_t extension_begin(struct space *space, const struct extension *wanted)
{
    struct extension extension = *wanted;
    extension.filled = whole_pages(extension.from);
    if (is_last_step(space, &extension)) {
        return step(space, &extension);
    }
    struct extension *queued = malloc(sizeof *queued);
    if (queued == NULL) {
        return -ENOMEM;
    }
    *queued = extension;
    queued->space = space->handle;
    space->heap.is_extending = true;
    TAILQ_INSERT_TAIL(&queue, queued, in_queue);
    component_request_slice();
    return REPLY_LATER;
}

/* One at a time, or two that each would fit might both fail. */
void extension_slice(void)
{
    struct extension *extension = TAILQ_FIRST(&queue);
    if (extension == NULL) {
        return;
    }
    /* Another thread's exec may have given the owner's endpoint to a new program. */
    struct space *space = space_of_process(extension->owner);
    bool is_awaited = space != NULL && space->handle == extension->space;
    int64_t result = is_awaited ? step(space, extension) : -ESRCH;
    if (is_awaited && result != REPLY_LATER) {
        space->heap.is_extending = false;
        ipc_reply(extension->owner, result, NULL);
    }
    if (result != REPLY_LATER) {
        TAILQ_REMOVE(&queue, extension, in_queue);
        free(extension);
    }
    if (!TAILQ_EMPTY(&queue)) {
        component_request_slice();
    }
}
