/*
 * A strict heap for one instance. Each object ends where an unmapped page begins, so reading one
 * byte too many is fatal. Freed memory stays readable, for the driver to search. Under the seal,
 * only what was reserved can be had.
 */
#include "test/lit/migrate/Inputs/instance.h"

#include <riffle/heap.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define RESERVED_SIZES 4096
#define DIRT           0xa5

char *allocator_arena;
size_t allocator_live_objects;

static size_t used;
static size_t reserved[RESERVED_SIZES];
static bool is_sealed;

void *aligned_alloc(size_t alignment, size_t size)
{
    size_t pages = (size + alignment + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES;

    if (is_sealed) {
        if (size >= RESERVED_SIZES || reserved[size] == 0) {
            return NULL;
        }
        reserved[size]--;
    }
    if (allocator_arena == NULL) {
        allocator_arena = mmap(NULL, ARENA_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    }
    char *start = allocator_arena + used;
    used += pages + PAGE_BYTES;
    if (used > ARENA_BYTES || mprotect(start, pages, PROT_READ | PROT_WRITE) != 0) {
        abort();
    }
    allocator_live_objects++;
    return memset(start + (pages - size) / alignment * alignment, DIRT, size);
}

void *malloc(size_t size)
{
    return aligned_alloc(1, size);
}

void *calloc(size_t count, size_t size)
{
    void *memory = malloc(count * size);

    return memory == NULL ? NULL : memset(memory, 0, count * size);
}

void free(void *memory)
{
    allocator_live_objects -= memory != NULL;
}

bool heap_reserve_aligned(size_t alignment, size_t size, size_t count)
{
    (void)alignment;
    if (size < RESERVED_SIZES) {
        reserved[size] += count;
    }
    return size < RESERVED_SIZES;
}

bool heap_leaves_gaps(void)
{
    return true;
}

bool migrate_claim_memory(uint64_t bytes)
{
    (void)bytes;
    return true;
}

void heap_seal(bool sealed)
{
    is_sealed = sealed;
    if (!sealed) {
        memset(reserved, 0, sizeof reserved);
    }
}
