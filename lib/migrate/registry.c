/*
 * Every allocation that a component's own code holds is in the table, which is never more than
 * three quarters full. New memory is zeroed, because a stale byte could be part of an address, and
 * would be carried into the next instance.
 */
#include "lib/migrate/registry.h"

#include "lib/migrate/claim.h"

#include <stdlib.h>
#include <string.h>

#define FIRST_CAPACITY  32
#define HASH_MULTIPLIER 0x9e3779b97f4a7c15U /* 2^64 over the golden ratio */
#define HASH_SHIFT      32

struct registry migrate_registry RIFFLE_INSTANCE;

static size_t home_of(const struct allocation_table *table, uint64_t address)
{
    return (address * HASH_MULTIPLIER >> HASH_SHIFT) & (table->capacity - 1);
}

/* The slot that holds `address`, or else the empty one where it belongs. */
static struct allocation *slot_of(struct allocation_table *table, uint64_t address)
{
    size_t index = home_of(table, address);

    while (table->slots[index].address != address && table->slots[index].address != 0) {
        index = (index + 1) & (table->capacity - 1);
    }
    return &table->slots[index];
}

const struct allocation *registry_find(const struct allocation_table *table, uint64_t address)
{
    if (table == NULL) {
        return NULL;
    }
    const struct allocation *slot = slot_of((struct allocation_table *)table, address);
    return slot->address != 0 ? slot : NULL;
}

static struct allocation *find(const void *memory)
{
    return (struct allocation *)registry_find(migrate_registry.table, (uintptr_t)memory);
}

static void note_change(void)
{
    __atomic_store_n(&migrate_registry.changes, migrate_registry.changes + 1, __ATOMIC_RELEASE);
}

/* Closes the gap by moving later entries back, so that the table needs no tombstones. */
static void forget(struct allocation *slot)
{
    struct allocation_table *table = migrate_registry.table;
    size_t mask = table->capacity - 1;
    size_t gap = (size_t)(slot - table->slots);

    claim_remove(slot->size);
    migrate_registry.freed[migrate_registry.free_count++ % REMEMBERED_FREES] = *slot;
    for (size_t next = (gap + 1) & mask; table->slots[next].address != 0;
         next = (next + 1) & mask) {
        size_t home = home_of(table, table->slots[next].address);

        if (((next - home) & mask) >= ((next - gap) & mask)) {
            table->slots[gap] = table->slots[next];
            gap = next;
        }
    }
    table->slots[gap].address = 0;
    migrate_registry.count--;
    note_change();
}

static bool has_room(size_t capacity, size_t count)
{
    return count <= capacity - capacity / 4;
}

bool registry_reserve(size_t count)
{
    const struct allocation_table *old = migrate_registry.table;
    size_t capacity = FIRST_CAPACITY;

    if (old != NULL && has_room(old->capacity, count)) {
        return true;
    }
    while (!has_room(capacity, count)) {
        capacity *= 2;
    }
    struct allocation_table *table = calloc(1, sizeof *table + capacity * sizeof table->slots[0]);
    if (table == NULL) {
        return false;
    }
    table->capacity = capacity;
    for (size_t i = 0; old != NULL && i < old->capacity; i++) {
        if (old->slots[i].address != 0) {
            *slot_of(table, old->slots[i].address) = old->slots[i];
        }
    }
    __atomic_store_n(&migrate_registry.table, table, __ATOMIC_RELEASE);
    return true;
}

void registry_add(struct allocation allocation)
{
    *slot_of(migrate_registry.table, allocation.address) = allocation;
    migrate_registry.count++;
    note_change();
}

bool registry_was_freed(const struct registry *registry, uint64_t address)
{
    for (size_t i = 0; i < REMEMBERED_FREES; i++) {
        if (address - registry->freed[i].address <= registry->freed[i].size) {
            return true;
        }
    }
    return false;
}

static size_t product_or_too_large(size_t count, size_t size)
{
    size_t product;

    return __builtin_mul_overflow(count, size, &product) ? SIZE_MAX : product;
}

void *migrate_aligned_alloc(size_t alignment, size_t size, size_t type)
{
    if (size > UINT32_MAX || alignment > UINT16_MAX ||
        !registry_reserve(migrate_registry.count + 1)) {
        return NULL;
    }
    /* calloc knows when fresh memory is zero already. */
    bool is_zeroed = alignment == 0 && heap_leaves_gaps();
    void *memory = is_zeroed ? calloc(1, size) : allocate_aligned(alignment, size);
    if (memory == NULL || !claim_add(size)) {
        free(memory);
        return NULL;
    }
    registry_add((struct allocation){.address = (uintptr_t)memory,
                                     .size = (uint32_t)size,
                                     .type = (uint16_t)type,
                                     .alignment = (uint16_t)alignment});
    return is_zeroed ? memory : memset(memory, 0, size);
}

void *migrate_malloc(size_t size, size_t type)
{
    return migrate_aligned_alloc(0, size, type);
}

void *migrate_calloc(size_t count, size_t size, size_t type)
{
    return migrate_malloc(product_or_too_large(count, size), type);
}

void *migrate_realloc(void *memory, size_t size, size_t type)
{
    const struct allocation *old = find(memory);

    if (old == NULL) {
        return memory == NULL ? migrate_malloc(size, type) : realloc(memory, size);
    }
    size_t kept = old->size < size ? old->size : size;
    void *resized = migrate_malloc(size, type == TYPE_INDEX_UNKNOWN ? old->type : type);
    if (resized != NULL) {
        memcpy(resized, memory, kept);
        migrate_free(memory);
    }
    return resized;
}

void *migrate_reallocarray(void *memory, size_t count, size_t size, size_t type)
{
    return migrate_realloc(memory, product_or_too_large(count, size), type);
}

char *migrate_strndup(const char *text, size_t limit)
{
    size_t length = 0;

    while (length < limit && text[length] != '\0') {
        length++;
    }
    char *copy = migrate_malloc(length + 1, TYPE_INDEX_BYTE);
    return copy == NULL ? NULL : memcpy(copy, text, length);
}

char *migrate_strdup(const char *text)
{
    return migrate_strndup(text, SIZE_MAX);
}

void migrate_free(void *memory)
{
    struct allocation *slot = find(memory);

    if (slot != NULL) {
        forget(slot);
    }
    free(memory);
}

void migrate_set_type(void *memory, size_t type)
{
    struct allocation *slot = find(memory);

    if (slot != NULL) {
        slot->type = (uint16_t)type;
        note_change();
    }
}
