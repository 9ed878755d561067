/*
 * Converts an object's contents, member by member. Padding is never read, since it can hold stale
 * addresses. A type with no pointer, no padding and one layout in both builds is a block, which
 * is copied whole; so is an array of them.
 */
#include "lib/migrate/migration.h"

#include <string.h>

#define WORDS_AT_ONCE    16
#define ELEMENTS_A_GROUP 32

static element_action convert_elements;
static element_action convert_used_elements;

static bool is_struct_a_block(const struct metadata_type *type)
{
    uint32_t size = 0;

    for (unsigned i = type->inner; i < type->inner + type->count; i++) {
        const struct metadata_member *from = &migration.from.members[i];
        uint32_t member_size = migration.block_sizes[from->type];

        if (member_size == 0 || from->offset != migration.to.members[i].offset) {
            return false;
        }
        size += member_size;
    }
    return size == type->size;
}

void convert_finish(void)
{
    migration_discard(migration.block_sizes, migration.block_count * sizeof *migration.block_sizes);
}

void convert_prepare(void)
{
    size_t count = migration.to.header->type_count;

    convert_finish();
    migration.block_count = count;
    migration.block_sizes = migration_allocate(count * sizeof *migration.block_sizes);
    if (migration.block_sizes == NULL) {
        migration_fail("no memory for the table of types");
        return;
    }
    for (size_t i = 0; i < count; i++) {
        const struct metadata_type *type = &migration.to.types[i];
        bool is_block = type->kind == TYPE_BYTES ||
                        (type->kind == TYPE_ARRAY && migration.block_sizes[type->inner] != 0) ||
                        (type->kind == TYPE_STRUCT && is_struct_a_block(type));

        migration.block_sizes[i] =
            is_block && type->size == migration.from.types[i].size ? type->size : 0;
    }
}

/* Most members are words, for which a call would cost more than the copy. */
static inline __attribute__((always_inline)) void copy(uint8_t *to, const uint8_t *from,
                                                       size_t size)
{
    if (size == sizeof(uint64_t)) {
        __builtin_memcpy(to, from, sizeof(uint64_t));
    } else if (size == sizeof(uint32_t)) {
        __builtin_memcpy(to, from, sizeof(uint32_t));
    } else if (size == 1) {
        *to = *from;
    } else {
        memcpy(to, from, size);
    }
}

static inline __attribute__((always_inline)) void convert_pointer(const struct metadata_type *type,
                                                                  const uint8_t *from, uint8_t *to)
{
    uint64_t value;

    __builtin_memcpy(&value, from, sizeof value);
    if (value != 0) {
        value = pointer_convert(value, type);
    }
    __builtin_memcpy(to, &value, sizeof value);
}

void convert_members(const struct metadata_type *record, unsigned index, unsigned count,
                     const uint8_t *from, uint8_t *to)
{
    const struct metadata_member *first = &migration.from.members[record->inner];
    const struct metadata_member *old = &migration.from.members[index];
    const struct metadata_member *new = &migration.to.members[index];
    const uint32_t *block_sizes = migration.block_sizes;

    for (const struct metadata_member *end = old + count; old < end; old++, new ++) {
        const uint8_t *source = from + old->offset;
        uint8_t *destination = to + new->offset;

        if (block_sizes[new->type] != 0) {
            copy(destination, source, block_sizes[new->type]);
            continue;
        }
        const struct metadata_type *type = &migration.to.types[new->type];
        migration.current_member = new->name;
        if (type->kind == TYPE_POINTER) {
            convert_pointer(type, source, destination);
        } else if (type->kind == TYPE_BITS) {
            layout_store_bits(&migration.to, new, to, layout_value(&migration.from, old, from));
        } else if (type->kind != TYPE_ARM) {
            convert_elements(new->type, 1, source, destination);
        } else if (layout_arm_is_live(&migration.from, type, first, from)) {
            convert_elements(type->inner, 1, source, destination);
        }
    }
}

/* Leaves out a flexible array, whose length only the whole object knows. */
static void convert_elements(unsigned type, size_t count, const uint8_t *from, uint8_t *to)
{
    const struct metadata_type *new = &migration.to.types[type];
    size_t old_size = migration.from.types[type].size;

    if (migration.block_sizes[type] != 0) {
        copy(to, from, count * old_size);
    } else if (new->kind == TYPE_ARRAY) {
        if (migration.is_zeroed) {
            convert_used_elements(new->inner, count * new->value, from, to);
        } else {
            convert_elements(new->inner, count * new->value, from, to);
        }
    } else if (new->kind == TYPE_POINTER) {
        for (size_t i = 0; i < count; i++) {
            convert_pointer(new, from + i * sizeof(uint64_t), to + i * sizeof(uint64_t));
            migration_step();
        }
    } else if (new->kind == TYPE_STRUCT) {
        for (size_t i = 0; i < count; i++) {
            convert_members(new, new->inner, new->count, from + i * old_size, to + i * new->size);
            migration_step();
        }
    } else if (new->kind == TYPE_SUSPECT) {
        suspect_check(new, count, from);
        memcpy(to, from, count * old_size);
    } else if (new->kind == TYPE_CHANGED) {
        migration.update->convert(type, count, from, to);
    }
}

static bool are_zeros(const uint8_t *bytes, size_t size)
{
    typedef uint64_t __attribute__((aligned(1))) word_t;
    uint64_t bits = 0;

    for (; size >= WORDS_AT_ONCE * sizeof bits && bits == 0; size -= WORDS_AT_ONCE * sizeof bits) {
#pragma GCC unroll 16
        for (size_t i = 0; i < WORDS_AT_ONCE; i++, bytes += sizeof bits) {
            bits |= *(const word_t *)bytes;
        }
    }
    for (; size > 0 && bits == 0; size--) {
        bits = *bytes++;
    }
    return bits == 0;
}

static void convert_by_plan(unsigned type, size_t count, const uint8_t *from, uint8_t *to)
{
    const struct pair *whole = migration.current;
    struct pair element = *whole;

    element.type = (uint16_t)type;
    element.from_size = migration.from.types[type].size;
    for (; count > 0; count--, from += element.from_size, to += migration.to.types[type].size) {
        element.from = (uintptr_t)from - migration.from.view_offset;
        element.to = (uintptr_t)to - migration.to.view_offset;
        if (!plan_convert(&element)) {
            convert_elements(type, 1, from, to);
        }
    }
    migration.current = whole;
}

/* The kernel's tables are long, and mostly empty. */
static void convert_used_elements(unsigned type, size_t count, const uint8_t *from, uint8_t *to)
{
    size_t old_size = migration.from.types[type].size;
    size_t new_size = migration.to.types[type].size;
    size_t group = migration.block_sizes[type] != 0 ? PAGE_BYTES : ELEMENTS_A_GROUP;
    bool is_planned = migration.uses_plans && count >= LEAST_PLANNED &&
                      migration.to.types[type].kind == TYPE_STRUCT;

    for (size_t done = 0; done < count; done += group) {
        group = group < count - done ? group : count - done;
        if (are_zeros(from + done * old_size, group * old_size)) {
            continue;
        }
        if (is_planned) {
            convert_by_plan(type, group, from + done * old_size, to + done * new_size);
        } else {
            convert_elements(type, group, from + done * old_size, to + done * new_size);
        }
    }
}

void convert_objects(const struct pairs *pairs)
{
    bool uses_plans = pairs == &migration.heap && pairs->count >= LEAST_PLANNED;

    for (const struct pair *pair = pairs->items; pair < pairs->items + pairs->count; pair++) {
        if (!pair->is_copied) {
            continue;
        }
        bool skips_zeros = migration.is_zeroed && pairs == &migration.image;
        bool is_planned = uses_plans || (migration.uses_plans && !skips_zeros);
        if (!is_planned || !plan_convert(pair)) {
            object_walk(pair, skips_zeros ? convert_used_elements : convert_elements);
        }
        migration.statistics.objects++;
        migration.statistics.bytes += pair->to_size;
    }
    if (uses_plans) {
        plan_forget();
    }
}

static size_t elements_in(const struct layout *layout, unsigned type, size_t size)
{
    return size / layout->types[type].size;
}

void object_walk(const struct pair *pair, element_action *action)
{
    const uint8_t *from = layout_read(&migration.from, pair->from);
    uint8_t *to = layout_read(&migration.to, pair->to);
    const struct metadata_member *tail = layout_flexible(&migration.from, pair->type);
    unsigned type = pair->type;
    size_t from_start = 0;
    size_t to_start = 0;

    migration_step();
    migration.current = pair;
    migration.current_member = 0;
    if (tail != NULL) {
        action(type, 1, from, to);
        from_start = tail->offset;
        to_start = layout_flexible(&migration.to, type)->offset;
        type = migration.from.types[tail->type].inner;
    }
    /* These differ if the padding at the end of one build's struct has room for elements. */
    size_t from_count = elements_in(&migration.from, type, pair->from_size - from_start);
    size_t to_count = elements_in(&migration.to, type, pair->to_size - to_start);
    action(type, from_count < to_count ? from_count : to_count, from + from_start, to + to_start);
}
