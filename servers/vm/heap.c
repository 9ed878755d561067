/* The heap's window. Nothing calls malloc for a component, so vm's own can be served directly. */
#include "extension.h"

#include <riffle/bounds.h>

#define PLAIN_LIMIT ((HEAP_END - HEAP_START) / 2)

/* A growable object has addresses for this many times its size. */
#define GROWTH_ROOM 4

enum heap_mode heap_boot_mode(void)
{
    static struct system_info system RIFFLE_INSTANCE;
    if (system.total_frames == 0 && kernel_system_info(&system) < 0) {
        component_abort("the kernel did not tell the heap's mode");
    }
    return system.options.heap;
}

int heap_unmap(const struct space *space, uint64_t address, uint64_t size)
{
    struct space_change change = {.operation = SPACE_UNMAP, .address = address, .size = size};
    return kernel_space_change(space->handle, &change, 1);
}

static bool may_take(const struct space *space, uint64_t bytes)
{
    return limits_allow(space, 0, bytes) && space_may_take(space, bytes);
}

static int64_t grow(struct space *space, const struct extension *extension)
{
    uint64_t fresh_size = whole_pages(extension->to) - whole_pages(extension->from);
    return fresh_size == 0 || may_take(space, fresh_size) ? extension_begin(space, extension)
                                                          : -ENOMEM;
}

static int64_t note_break(struct heap *heap, const struct extension *extension)
{
    heap->plain_size = extension->to;
    return (int64_t)heap->plain_start;
}

static int64_t set_break(struct space *space, endpoint_t owner, uint64_t size)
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
    const struct extension extension = {.owner = owner,
                                        .address = heap->plain_start,
                                        .from = heap->plain_size,
                                        .to = size,
                                        .note = note_break};
    if (size > heap->plain_size) {
        return grow(space, &extension);
    }
    int error = size < heap->plain_size
                    ? heap_unmap(space, heap->plain_start + size, heap->plain_size - size)
                    : 0;
    return error < 0 ? error : note_break(heap, &extension);
}

static int64_t arm(struct space *space, const struct vm_heap_arm *request)
{
    uint32_t capacity = request->capacity;
    if (capacity == 0 || capacity > PAGE_BYTES || capacity % SLOT_UNIT != 0 || request->runs == 0 ||
        request->runs > VM_ARM_RUNS_MAX) {
        return -EINVAL;
    }
    uint64_t size = run_pages(capacity, heap_boot_mode() == HEAP_BOUNDS) * PAGE_BYTES;
    uint64_t stride = size + PAGE_BYTES;
    uint32_t runs = request->runs;
    if (!may_take(space, runs * PAGE_BYTES)) {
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
        heap_unmap(space, first, runs * stride);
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

static int64_t note_object(struct heap *heap, const struct extension *extension)
{
    if (extension->room != 0) {
        *smallest_growable(heap) = (struct growable){
            .address = extension->address, .size = extension->to, .room = extension->room};
    }
    return (int64_t)extension->address;
}

static int64_t map_object(struct space *space, endpoint_t owner,
                          const struct vm_heap_object *request)
{
    struct heap *heap = &space->heap;
    if ((request->alignment & (request->alignment - 1)) != 0) {
        return -EINVAL;
    }
    /* This comes first so that a request that must fail uses up no addresses. */
    if (!may_take(space, request->size)) {
        return -ENOMEM;
    }
    uint64_t room = whole_pages(request->size) * (request->is_growable ? GROWTH_ROOM : 1);
    uint64_t address = placement_object(&heap->placement, room, request->alignment);
    const struct extension extension = {.owner = owner,
                                        .address = address,
                                        .to = request->size,
                                        .room = request->is_growable ? room : 0,
                                        .note = note_object};
    return address == 0 ? -ENOMEM : extension_begin(space, &extension);
}

static struct growable *find_growable(struct heap *heap, uint64_t address)
{
    for (size_t index = 0; index < GROWABLE_OBJECTS; index++) {
        if (heap->growables[index].address == address) {
            return &heap->growables[index];
        }
    }
    return NULL;
}

static int64_t note_growth(struct heap *heap, const struct extension *extension)
{
    find_growable(heap, extension->address)->size = extension->to;
    return 0;
}

static int64_t grow_object(struct space *space, endpoint_t owner,
                           const struct vm_heap_object *request)
{
    const struct growable *object = find_growable(&space->heap, request->address);
    if (object == NULL || request->size <= object->size || request->size > object->room) {
        return -ENOSPC;
    }
    return grow(space, &(struct extension){.owner = owner,
                                           .address = object->address,
                                           .from = object->size,
                                           .to = request->size,
                                           .note = note_growth});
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
            heap_unmap(space, heap->anchor, PAGE_BYTES);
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
    return request->size == 0 ? 0 : heap_unmap(space, address, whole_pages(request->size));
}

static int find_heap(endpoint_t owner, bool is_plain, struct space **space)
{
    if ((heap_boot_mode() == HEAP_PLAIN) != is_plain) {
        return -ENOSYS;
    }
    *space = space_of_process(owner);
    if (*space == NULL) {
        return -ENOMEM;
    }
    return (*space)->heap.is_extending ? -EBUSY : 0;
}

int64_t serve_vm_heap_break(endpoint_t owner, const struct vm_heap_break *wanted)
{
    struct space *space = NULL;
    int error = find_heap(owner, true, &space);
    return error ? error : set_break(space, owner, wanted->size);
}

int64_t serve_vm_heap_arm(endpoint_t owner, const struct vm_heap_arm *wanted)
{
    struct space *space = NULL;
    int error = find_heap(owner, false, &space);
    return error ? error : arm(space, wanted);
}

int64_t serve_vm_heap_reclaim(endpoint_t owner, const struct vm_heap_reclaim *wanted)
{
    struct space *space = NULL;
    int error = find_heap(owner, false, &space);
    return error ? error : reclaim(space, wanted);
}

int64_t serve_vm_heap_map(endpoint_t owner, const struct vm_heap_object *wanted)
{
    struct space *space = NULL;
    int error = find_heap(owner, false, &space);
    return error ? error : map_object(space, owner, wanted);
}

int64_t serve_vm_heap_grow(endpoint_t owner, const struct vm_heap_object *wanted)
{
    struct space *space = NULL;
    int error = find_heap(owner, false, &space);
    return error ? error : grow_object(space, owner, wanted);
}

int64_t serve_vm_heap_unmap(endpoint_t owner, const struct vm_heap_object *wanted)
{
    struct space *space = NULL;
    int error = find_heap(owner, false, &space);
    return error ? error : unmap_object(space, wanted);
}
