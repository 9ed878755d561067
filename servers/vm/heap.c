/* The heap's window. Nothing here calls malloc, so vm's own allocator can be served directly. */
#include "vm.h"

#include <riffle/bounds.h>

#define PLAIN_LIMIT ((HEAP_END - HEAP_START) / 2)

/* A growable object has addresses for this many times its size. */
#define GROWTH_ROOM 4

static enum heap_mode boot_mode(void)
{
    static struct system_info system RIFFLE_INSTANCE;
    if (system.total_frames == 0 && kernel_system_info(&system) < 0) {
        component_abort("the kernel did not tell the heap's mode");
    }
    return system.options.heap;
}

static uint64_t whole_pages(uint64_t size)
{
    return (size + PAGE_BYTES - 1) & ~(PAGE_BYTES - 1);
}

static int unmap(const struct space *space, uint64_t address, uint64_t size)
{
    struct space_change change = {.operation = SPACE_UNMAP, .address = address, .size = size};
    return kernel_space_change(space->handle, &change, 1);
}

/* Lets only so many bytes of the page be touched. */
static struct space_change bounding(uint64_t page, uint64_t bytes)
{
    return (struct space_change){.operation = SPACE_BOUND,
                                 .address = page,
                                 .size = PAGE_BYTES,
                                 .object_bytes = (uint32_t)bytes};
}

/*
 * Takes an object from one size, which may be zero, to a greater one, or leaves it alone. It gets
 * its frames at once, so that it is malloc that fails when memory runs out.
 */
static int extend(const struct space *space, uint64_t address, uint64_t from, uint64_t to)
{
    uint64_t fresh = address + whole_pages(from);
    uint64_t fresh_size = whole_pages(to) - whole_pages(from);
    struct space_change changes[3];
    size_t count = 0;
    if (fresh_size != 0) {
        changes[count++] = (struct space_change){.operation = SPACE_POPULATE,
                                                 .access = PAGE_READ | PAGE_WRITE,
                                                 .address = fresh,
                                                 .size = fresh_size};
    }
    if (boot_mode() == HEAP_BOUNDS && to % PAGE_BYTES != 0) {
        changes[count++] = bounding(address + whole_pages(to) - PAGE_BYTES, to % PAGE_BYTES);
    }
    if (boot_mode() == HEAP_BOUNDS && from % PAGE_BYTES != 0 && to >= whole_pages(from)) {
        changes[count++] = bounding(fresh - PAGE_BYTES, PAGE_BYTES);
    }
    int error = kernel_space_change(space->handle, changes, count);
    if (error < 0 && fresh_size != 0) {
        unmap(space, fresh, fresh_size);
    }
    return error;
}

static int grow(const struct space *space, uint64_t address, uint64_t from, uint64_t to)
{
    uint64_t fresh_size = whole_pages(to) - whole_pages(from);
    return fresh_size == 0 || space_may_take(space, fresh_size) ? extend(space, address, from, to)
                                                                : -ENOMEM;
}

static int64_t set_break(struct space *space, uint64_t size)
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
        error = grow(space, heap->plain_start, heap->plain_size, size);
    } else if (size < heap->plain_size) {
        error = unmap(space, heap->plain_start + size, heap->plain_size - size);
    }
    if (error < 0) {
        return error;
    }
    heap->plain_size = size;
    return (int64_t)heap->plain_start;
}

static int64_t arm(struct space *space, const struct vm_heap_arm *request)
{
    uint32_t capacity = request->capacity;
    if (capacity == 0 || capacity > PAGE_BYTES || capacity % SLOT_UNIT != 0 || request->runs == 0 ||
        request->runs > VM_ARM_RUNS_MAX) {
        return -EINVAL;
    }
    uint64_t size = run_pages(capacity, boot_mode() == HEAP_BOUNDS) * PAGE_BYTES;
    uint64_t stride = size + PAGE_BYTES;
    uint32_t runs = request->runs;
    if (!space_may_take(space, runs * PAGE_BYTES)) {
        return -ENOMEM;
    }
    uint64_t first = placement_runs(&space->heap.placement, stride, &runs);
    if (first == 0) {
        return -ENOMEM;
    }
    struct space_change changes[VM_ARM_RUNS_MAX];
    for (uint32_t run = 0; run < runs; run++) {
        changes[run] = (struct space_change){.operation = SPACE_ARM,
                                             .address = first + (run * stride),
                                             .size = size,
                                             .object_bytes = capacity};
    }
    int error = kernel_space_change(space->handle, changes, runs);
    if (error < 0) {
        unmap(space, first, runs * stride);
        return error;
    }
    return (int64_t)(first + runs);
}

/* The kernel reads the records, so the allocator's word is never taken for it. */
static int reclaim(const struct space *space, const struct vm_heap_reclaim *request)
{
    struct space_change changes[PAYLOAD_WORDS];
    size_t count = 0;
    for (; count < PAYLOAD_WORDS && request->runs[count] != 0; count++) {
        changes[count] =
            (struct space_change){.operation = SPACE_RECLAIM,
                                  .address = counted_address(request->runs[count]),
                                  .size = counted_count(request->runs[count]) * PAGE_BYTES};
    }
    return kernel_space_change(space->handle, changes, count);
}

/* An empty place, or else the object that costs least to move. */
static struct growable *smallest_growable(struct heap *heap)
{
    struct growable *smallest = &heap->growables[0];
    for (size_t index = 1; index < GROWABLE_OBJECTS; index++) {
        if (heap->growables[index].size < smallest->size) {
            smallest = &heap->growables[index];
        }
    }
    return smallest;
}

static int64_t map_object(struct space *space, const struct vm_heap_object *request)
{
    struct heap *heap = &space->heap;
    if ((request->alignment & (request->alignment - 1)) != 0) {
        return -EINVAL;
    }
    /* This comes first so that a request that must fail uses up no addresses. */
    if (!space_may_take(space, request->size)) {
        return -ENOMEM;
    }
    uint64_t room = whole_pages(request->size) * (request->is_growable ? GROWTH_ROOM : 1);
    uint64_t address = placement_object(&heap->placement, room, request->alignment);
    int error = address == 0 ? -ENOMEM : extend(space, address, 0, request->size);
    if (error < 0) {
        return error;
    }
    if (request->is_growable) {
        *smallest_growable(heap) =
            (struct growable){.address = address, .size = request->size, .room = room};
    }
    return (int64_t)address;
}

static int grow_object(struct space *space, const struct vm_heap_object *request)
{
    for (size_t index = 0; index < GROWABLE_OBJECTS; index++) {
        struct growable *object = &space->heap.growables[index];
        if (object->address == request->address && request->size > object->size &&
            request->size <= object->room) {
            int error = grow(space, object->address, object->size, request->size);
            object->size = error < 0 ? object->size : request->size;
            return error;
        }
    }
    return -ENOSPC;
}

static bool share_a_table(uint64_t one, uint64_t other)
{
    return one / DIRECTORY_BYTES == other / DIRECTORY_BYTES;
}

/*
 * The kernel frees a table with its last entry, so a program that takes and frees one buffer over
 * and over would have its tables made each time. A page that allows no access and has no frame
 * holds the table in which the next object will lie.
 */
static void hold_next_table(struct space *space, uint64_t freed)
{
    struct heap *heap = &space->heap;
    if (!share_a_table(freed, heap->placement.zone.next) || share_a_table(freed, heap->anchor)) {
        return;
    }
    struct space_change change = {.operation = SPACE_ZERO,
                                  .address = placement_object(&heap->placement, PAGE_BYTES, 0),
                                  .size = PAGE_BYTES};
    if (change.address != 0 && kernel_space_change(space->handle, &change, 1) == 0) {
        if (heap->anchor != 0) {
            unmap(space, heap->anchor, PAGE_BYTES);
        }
        heap->anchor = change.address;
    }
}

static int unmap_object(struct space *space, const struct vm_heap_object *request)
{
    uint64_t address = request->address;
    if (address < HEAP_LARGE_START || address >= HEAP_END || address % PAGE_BYTES != 0 ||
        request->size > HEAP_END - address) {
        return -EINVAL;
    }
    /* What has lost a page must not grow again, or that page's address could come back. */
    for (size_t index = 0; index < GROWABLE_OBJECTS; index++) {
        struct growable *object = &space->heap.growables[index];
        if (address < object->address + object->room &&
            object->address <= address + request->size) {
            *object = (struct growable){0};
        }
    }
    hold_next_table(space, address);
    return request->size == 0 ? 0 : unmap(space, address, whole_pages(request->size));
}

int64_t heap_serve(struct space *space, const struct message *request)
{
    const struct payload *payload = &request->payload;
    if ((boot_mode() == HEAP_PLAIN) != (request->type == VM_HEAP_BREAK)) {
        return -ENOSYS;
    }
    switch (request->type) {
    case VM_HEAP_BREAK:
        return set_break(space, PAYLOAD_AS(const struct vm_heap_break, payload)->size);
    case VM_HEAP_ARM:
        return arm(space, PAYLOAD_AS(const struct vm_heap_arm, payload));
    case VM_HEAP_RECLAIM:
        return reclaim(space, PAYLOAD_AS(const struct vm_heap_reclaim, payload));
    case VM_HEAP_MAP:
        return map_object(space, PAYLOAD_AS(const struct vm_heap_object, payload));
    case VM_HEAP_GROW:
        return grow_object(space, PAYLOAD_AS(const struct vm_heap_object, payload));
    case VM_HEAP_UNMAP:
        return unmap_object(space, PAYLOAD_AS(const struct vm_heap_object, payload));
    default:
        return -ENOSYS;
    }
}
