/* What the parts of the allocator share. No function here sets errno. */
#ifndef LIBC_HEAP_INTERNAL_H
#define LIBC_HEAP_INTERNAL_H

#include "servers/vm/protocol.h"

#include <riffle/heap.h>

#define HEAP_ALIGNMENT 16UL

/* Larger sizes fail at once, so that no sum of sizes overflows. */
#define HEAP_SIZE_MAX (HEAP_END - HEAP_START)

static inline uint64_t round_up(uint64_t value, uint64_t unit)
{
    return (value + unit - 1) & ~(unit - 1);
}

/* request.c */
extern bool __heap_sealed;
int64_t __heap_request(struct message *request);

/* plain.c, and newlib's allocator under other names. */
void *plain_malloc(size_t size);
void *plain_calloc(size_t count, size_t size);
void *plain_realloc(void *object, size_t size);
void *plain_memalign(size_t alignment, size_t size);
void plain_free(void *object);
size_t plain_malloc_usable_size(void *object);
void *plain_sbrk(ptrdiff_t increment);
bool __heap_plain_reserve(size_t size, size_t count);
void __heap_plain_end_reservations(void);

#endif
