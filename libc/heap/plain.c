/*
 * `heap=plain` is newlib's allocator, unchanged, on one stretch of memory that vm grows. What is
 * mapped always covers the break and the reservations.
 */
#include "internal.h"

/* The heap grows by a share of its size, so that a large one needs few calls. */
#define GROWTH_DIVISOR 8
#define LEAST_GROWTH   (16UL << 10)
#define MOST_GROWTH    (256UL << 10)

#define OBJECT_OVERHEAD 32 /* no less than newlib's header and rounding */

static uintptr_t start;
static size_t used;
static size_t mapped;
static size_t reserved_end;

static bool set_mapped(size_t size)
{
    size = round_up(size, PAGE_BYTES);
    struct message request = {.type = VM_HEAP_BREAK};
    PAYLOAD_AS(struct vm_heap_break, &request.payload)->size = size;
    int64_t result = __heap_request(&request);
    if (result < 0) {
        return false;
    }
    start = (uintptr_t)result;
    mapped = size;
    return true;
}

static bool cover(size_t size)
{
    if (start != 0 && size <= mapped) {
        return true;
    }
    size_t growth = LEAST_GROWTH + (size / GROWTH_DIVISOR);
    return set_mapped(size + (growth < MOST_GROWTH ? growth : MOST_GROWTH)) || set_mapped(size);
}

void *plain_sbrk(ptrdiff_t increment)
{
    size_t new_used = used + (size_t)increment;
    if (new_used > HEAP_SIZE_MAX || !cover(new_used)) {
        return (void *)-1;
    }
    /* calloc counts on fresh memory being zero, so the break falls only if the pages go too. */
    if (increment < 0 && (reserved_end != 0 || !set_mapped(new_used))) {
        return (void *)-1;
    }
    void *old_break = (void *)(start + used);
    used = new_used;
    return old_break;
}

bool __heap_plain_reserve(size_t size, size_t count)
{
    /* newlib moves the break by whole pages, and asks for a full object on top of what it has. */
    size_t end = reserved_end != 0 ? reserved_end : used + (2 * PAGE_BYTES);
    end += (size + OBJECT_OVERHEAD) * count + (size > PAGE_BYTES ? 2 * PAGE_BYTES : 0);
    if (!cover(end + PAGE_BYTES)) {
        return false;
    }
    reserved_end = end;
    return true;
}

void __heap_plain_end_reservations(void)
{
    reserved_end = 0;
}
