/*
 * Objects of more than a page. Each has pages of its own, which vm maps at malloc and unmaps at
 * free, and a header that holds its size and its family.
 */
#include "internal.h"

#define REMEMBERED 32

/* In a header: the object is not the program's, but reserved, or freed under a seal. */
#define IS_SPARE (1UL << 63)

/* The family lies below that bit, and the size below the family. */
#define FAMILY_SHIFT 60
#define SIZE_MASK    ((1UL << FAMILY_SHIFT) - 1)

/* Lies in the first bytes of a spare object, so its size decides which can be reserved. */
struct RIFFLE_PINNED spare {
    struct spare *next; /* if it is reserved, of the same size */
    size_t size;
    struct spare *next_size; /* of the first of each size */
};

static struct spare *reserved;
static struct spare *retired; /* freed under a seal, and never handed out again */

/* The last few that were freed, so that a report can tell their sizes. */
static struct heap_object freed[REMEMBERED];
static unsigned freed_count;

static uint64_t map(size_t alignment, size_t size, bool is_growable)
{
    if (size > HEAP_SIZE_MAX || !__heap_headers_prepare(1)) {
        return 0;
    }
    int64_t address = __heap_request(MESSAGE_OF(vm_heap_map_call((struct vm_heap_object){
        .size = size, .alignment = alignment, .is_growable = is_growable})));
    if (address < 0) {
        return 0;
    }
    __heap_header_add((uint64_t)address, size);
    return (uint64_t)address;
}

static void unmap(uint64_t address, size_t size)
{
    __heap_header_remove(__heap_header_find(address));
    __heap_request(
        MESSAGE_OF(vm_heap_unmap_call((struct vm_heap_object){.address = address, .size = size})));
    __heap_headers_shrink();
}

/* The link to the first reserved object of that size, or where that would be. */
static struct spare **find_size(size_t size)
{
    struct spare **link = &reserved;
    while (*link != NULL && (*link)->size != size) {
        link = &(*link)->next_size;
    }
    return link;
}

/* An object that is this large only for its alignment may have no room for the link. */
static bool set_aside(uint64_t address, size_t size, bool is_reserved)
{
    __heap_header_find(address)->value |= IS_SPARE;
    if (size < sizeof(struct spare)) {
        return false;
    }
    struct spare *spare = (struct spare *)address;
    struct spare **link = is_reserved ? find_size(size) : &retired;
    *spare = (struct spare){
        .next = *link, .size = size, .next_size = *link != NULL ? (*link)->next_size : NULL};
    *link = spare;
    return true;
}

/* Takes an object out of its list, in which `link` points to it. */
static struct spare *take_spare(struct spare **link, bool is_first)
{
    struct spare *spare = *link;
    if (is_first && spare->next != NULL) {
        spare->next->next_size = spare->next_size;
    }
    *link = is_first && spare->next == NULL ? spare->next_size : spare->next;
    return spare;
}

static void *take_reserved(size_t alignment, size_t size)
{
    struct spare **first = find_size(size);
    for (struct spare **link = first; *link != NULL; link = &(*link)->next) {
        if (alignment == 0 || (uintptr_t)*link % alignment == 0) {
            struct spare *spare = take_spare(link, link == first);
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

void *__heap_large_new(enum heap_family family, size_t alignment, size_t size)
{
    void *object = __heap_large_allocate(alignment, size, false);
    if (object != NULL) {
        __heap_header_find((uintptr_t)object)->value |= (uint64_t)family << FAMILY_SHIFT;
    }
    return object;
}

static uint64_t value_at(uint64_t address)
{
    const struct header *header = __heap_header_find(address);
    return header != NULL ? header->value : IS_SPARE;
}

bool __heap_large_size(uint64_t address, size_t *size)
{
    uint64_t value = value_at(address);
    *size = value & SIZE_MASK;
    return !(value & IS_SPARE);
}

size_t __heap_large_free(enum heap_family family, const char *function, uint64_t address)
{
    uint64_t value = value_at(address);
    size_t size = value & SIZE_MASK;
    if (value & IS_SPARE) {
        __heap_refuse(function, address);
    }
    if (value >> FAMILY_SHIFT != family) {
        __heap_refuse_family(function, value >> FAMILY_SHIFT);
    }
    freed[freed_count++ % REMEMBERED] = (struct heap_object){.address = address, .size = size};
    if (__heap_sealed) {
        set_aside(address, size, false);
    } else {
        unmap(address, size);
    }
    return size;
}

bool __heap_large_grow(uint64_t address, size_t size)
{
    struct vm_heap_object object = {.address = address, .size = size};
    if (value_at(address) >> FAMILY_SHIFT != FAMILY_MALLOC ||
        __heap_request(MESSAGE_OF(vm_heap_grow_call(object))) < 0) {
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
    while (reserved != NULL || retired != NULL) {
        struct spare *spare = take_spare(reserved != NULL ? &reserved : &retired, true);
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
                                       .size = header->value & SIZE_MASK,
                                       .is_live = true},
                  context);
        }
    }
    for (size_t index = 0; index < REMEMBERED && index < freed_count; index++) {
        visit(freed[index], context);
    }
}
