/*
 * The typed heap: a hash table, apart from the objects, of each live allocation's size and type.
 * It is layered over malloc, so it works with any allocator.
 */
#ifndef LIB_MIGRATE_REGISTRY_H
#define LIB_MIGRATE_REGISTRY_H

#include "interfaces/metadata.h"

#include <riffle/heap.h>
#include <stdbool.h>
#include <stdlib.h>

struct RIFFLE_PINNED allocation {
    uint64_t address; /* zero in an empty slot */
    uint32_t size;
    uint16_t type;
    uint16_t alignment; /* zero if malloc's is enough */
};

/* A successor reads this while its owner runs, so a table is never freed, even once outgrown. */
struct RIFFLE_PINNED allocation_table {
    uint64_t capacity; /* a power of two */
    struct allocation slots[];
};

#define REMEMBERED_FREES 256

struct RIFFLE_PINNED registry {
    struct allocation_table *table;
    uint64_t count;
    uint64_t changes; /* counted after each, so a successor can tell that its census still holds */
    uint64_t free_count;
    struct allocation freed[REMEMBERED_FREES]; /* the latest, round and round */
};

extern struct registry migrate_registry;

/*
 * Where the heap leaves no gap, `array - 1` would point into a neighbour and move with that. So
 * each object is then followed by bytes that are nobody's.
 */
#define GAP_BYTES 256

static inline size_t size_with_gap(size_t size)
{
    return heap_leaves_gaps() ? size : size + GAP_BYTES;
}

/* Raw memory. An `alignment` of zero is malloc's. */
static inline void *allocate_aligned(size_t alignment, size_t size)
{
    size = size_with_gap(size);
    return alignment == 0 ? malloc(size) : aligned_alloc(alignment, size);
}

/* Makes room for this many allocations in all. */
bool registry_reserve(size_t count);

/* There must be room. */
void registry_add(struct allocation allocation);

/* NULL if the table, which may be NULL, has no allocation there. */
const struct allocation *registry_find(const struct allocation_table *table, uint64_t address);

/* Whether the address is in, or just past, an object that was freed lately. */
bool registry_was_freed(const struct registry *registry, uint64_t address);

/* The pass turns a component's calls into these. `type` is an index into its metadata. */
void *migrate_malloc(size_t size, size_t type);
void *migrate_calloc(size_t count, size_t size, size_t type);
void *migrate_aligned_alloc(size_t alignment, size_t size, size_t type);
void *migrate_realloc(void *memory, size_t size, size_t type);
void *migrate_reallocarray(void *memory, size_t count, size_t size, size_t type);
char *migrate_strdup(const char *text);
char *migrate_strndup(const char *text, size_t limit);
void migrate_free(void *memory);

/* Follows a call to an allocation wrapper. */
void migrate_set_type(void *memory, size_t type);

#endif
