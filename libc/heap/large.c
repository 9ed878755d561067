/*
 * Objects of more than a page. Each has pages of its own, which vm maps at malloc and unmaps at
 * free, and a header that holds its size.
 */
#include "internal.h"

#define REMEMBERED 32

/* In a header: the object is not the program's, but reserved, or freed under a seal. */
#define IS_SPARE (1UL << 63)

/* Lies in the first bytes of a spare object, so its size decides which can be reserved. */
struct RIFFLE_PINNED spare {
    struct spare *next;
    size_t size;
    bool is_reserved; /* else it was freed, and must not be handed out again */
};

static struct spare *spares;

/* The last few that were freed, so that a report can tell their sizes. */
static struct heap_object freed[REMEMBERED];
static unsigned freed_count;

static uint64_t map(size_t alignment, size_t size, bool is_growable)
{
    if (size > HEAP_SIZE_MAX || !__heap_headers_prepare(1)) {
        return 0;
    }
    int64_t address = __heap_object_request(
        VM_HEAP_MAP,
        (struct vm_heap_object){.size = size, .alignment = alignment, .is_growable = is_growable});
    if (address < 0) {
        return 0;
    }
    __heap_header_add((uint64_t)address, size);
    return (uint64_t)address;
}

static void unmap(uint64_t address, size_t size)
{
    __heap_header_remove(__heap_header_find(address));
    __heap_object_request(VM_HEAP_UNMAP, (struct vm_heap_object){.address = address, .size = size});
    __heap_headers_shrink();
}

/* An object that is this large only for its alignment may have no room for the link. */
static bool set_aside(uint64_t address, size_t size, bool is_reserved)
{
    __heap_header_find(address)->value |= IS_SPARE;
    if (size < sizeof *spares) {
        return false;
    }
    struct spare *spare = (struct spare *)address;
    *spare = (struct spare){.next = spares, .size = size, .is_reserved = is_reserved};
    spares = spare;
    return true;
}

static void *take_reserved(size_t alignment, size_t size)
{
    for (struct spare **link = &spares; *link != NULL; link = &(*link)->next) {
        struct spare *spare = *link;
        if (spare->is_reserved && spare->size == size &&
            (alignment == 0 || (uintptr_t)spare % alignment == 0)) {
            *link = spare->next;
            __builtin_memset(spare, 0, sizeof *spare);
            __heap_header_find((uintptr_t)spare)->value = size;
            return spare;
        }
    }
    return __heap_exhausted();
}

void *__heap_large_allocate(size_t alignment, size_t size, bool is_growable)
{
    if (__heap_sealed) {
        return take_reserved(alignment, size);
    }
    uint64_t address = map(alignment, size, is_growable);
    return address != 0 ? (void *)address : __heap_exhausted();
}

bool __heap_large_size(uint64_t address, size_t *size)
{
    const struct header *header = __heap_header_find(address);
    *size = header != NULL ? header->value : IS_SPARE;
    return !(*size & IS_SPARE);
}

void __heap_large_free(uint64_t address)
{
    size_t size;
    if (!__heap_large_size(address, &size)) {
        __heap_refuse("free", address);
    }
    freed[freed_count++ % REMEMBERED] = (struct heap_object){.address = address, .size = size};
    if (__heap_sealed) {
        set_aside(address, size, false);
    } else {
        unmap(address, size);
    }
}

bool __heap_large_grow(uint64_t address, size_t size)
{
    struct vm_heap_object object = {.address = address, .size = size};
    if (__heap_object_request(VM_HEAP_GROW, object) < 0) {
        return false;
    }
    __heap_header_find(address)->value = size;
    return true;
}

bool __heap_large_reserve(size_t alignment, size_t size, size_t count)
{
    for (size_t done = 0; done < count; done++) {
        uint64_t address = map(alignment, size, false);
        if (address == 0 || !set_aside(address, size, true)) {
            return false;
        }
    }
    return true;
}

void __heap_large_end_reservations(void)
{
    while (spares != NULL) {
        struct spare *spare = spares;
        spares = spare->next;
        unmap((uintptr_t)spare, spare->size);
    }
}

/* The live objects, and the freed ones that are remembered. */
void __heap_large_visit(void (*visit)(struct heap_object object, void *context), void *context)
{
    size_t count;
    const struct header *headers = __heap_headers(&count);
    for (const struct header *header = headers; header < headers + count; header++) {
        if (header->address >= HEAP_LARGE_START && !(header->value & IS_SPARE)) {
            visit((struct heap_object){.address = header->address,
                                       .size = header->value,
                                       .is_live = true},
                  context);
        }
    }
    for (size_t index = 0; index < REMEMBERED && index < freed_count; index++) {
        visit(freed[index], context);
    }
}
