/*
 * Checks a migration by turning it around: each member of each new object is converted back, and
 * must equal the old one. It does not trust the blocks that the conversion found, and needs no
 * more scratch than one value.
 */
#include "lib/migrate/migration.h"

#include <string.h>

/* The new side is `from` now, and the old side `to`. */
static element_action compare_elements;

void verify_expect(bool is_equal)
{
    if (!is_equal) {
        migration_fail("verification found that it differs");
    }
}

void verify_pointer(const struct metadata_type *type, const uint8_t *new, const uint8_t *old)
{
    uint64_t value;
    uint64_t original;

    __builtin_memcpy(&value, new, sizeof value);
    __builtin_memcpy(&original, old, sizeof original);
    if (value == 0 && original != 0) {
        /* It must be one of those that the conversion counted as dangling. */
        verify_expect(migration.statistics.dangling_pointers-- != 0);
    } else if (migration.reason[0] == '\0') {
        uint64_t converted = pointer_convert(value, type);
        bool converts = migration.reason[0] == '\0';

        /* The old value did convert, so a new one that does not is just another difference. */
        migration.reason[0] = '\0';
        verify_expect(converts && converted == original);
    }
}

static void compare_struct(const struct metadata_type *record, const uint8_t *new, uint8_t *old)
{
    const struct metadata_member *news = &migration.from.members[record->inner];
    const struct metadata_member *olds = &migration.to.members[record->inner];

    for (unsigned i = 0; i < record->count; i++) {
        const struct metadata_type *type = &migration.from.types[news[i].type];

        migration.current_member = news[i].name;
        if (type->kind == TYPE_BITS) {
            verify_expect(layout_value(&migration.from, &news[i], new) ==
                          layout_value(&migration.to, &olds[i], old));
        } else if (type->kind != TYPE_ARM || layout_arm_is_live(&migration.to, type, olds, old)) {
            compare_elements(type->kind == TYPE_ARM ? type->inner : news[i].type, 1,
                             new + news[i].offset, old + olds[i].offset);
        }
    }
}

static void compare_elements(unsigned type, size_t count, const uint8_t *new, uint8_t *old)
{
    const struct metadata_type *element = &migration.from.types[type];

    if (element->kind == TYPE_BYTES || element->kind == TYPE_SUSPECT) {
        verify_expect(memcmp(new, old, count * element->size) == 0);
    } else if (element->kind == TYPE_ARRAY) {
        compare_elements(element->inner, count * element->value, new, old);
    } else if (element->kind == TYPE_CHANGED) {
        migration.update->compare(type, count, new, old);
    } else {
        for (; count > 0; count--, new += element->size, old += migration.to.types[type].size) {
            migration_step();
            if (element->kind == TYPE_POINTER) {
                verify_pointer(element, new, old);
            } else if (element->kind == TYPE_STRUCT) {
                compare_struct(element, new, old);
            }
        }
    }
}

#define SWAP(one, other)                                                                           \
    do {                                                                                           \
        __typeof__(one) held = (one);                                                              \
        (one) = (other);                                                                           \
        (other) = held;                                                                            \
    } while (0)

static void turn_pairs_around(struct pairs *pairs)
{
    for (struct pair *pair = pairs->items; pair < pairs->items + pairs->count; pair++) {
        SWAP(pair->from, pair->to);
        SWAP(pair->from_size, pair->to_size);
    }
    pairs_sort(pairs);
}

void verify_objects(const struct pairs *pairs)
{
    for (const struct pair *pair = pairs->items; pair < pairs->items + pairs->count; pair++) {
        if (pair->is_copied) {
            object_walk(pair, compare_elements);
        }
    }
}

enum migrate_result migrate_verify(void)
{
    SWAP(migration.from, migration.to);
    turn_pairs_around(&migration.image);
    turn_pairs_around(&migration.heap);
    for (size_t i = 0; i < migration.bulk_count; i++) {
        SWAP(migration.bulk[i].from, migration.bulk[i].to);
    }
    verify_objects(&migration.image);
    verify_objects(&migration.heap);
    return migration_result();
}

/* The first byte of an object's first member that always migrates, or NULL if it has none. */
static uint8_t *first_byte(unsigned index, uint8_t *object)
{
    const struct metadata_type *type = &migration.to.types[index];
    uint8_t *byte = NULL;

    if (type->kind == TYPE_ARRAY) {
        return first_byte(type->inner, object);
    }
    for (unsigned i = 0; type->kind == TYPE_STRUCT && i < type->count && byte == NULL; i++) {
        const struct metadata_member *member = &migration.to.members[type->inner + i];

        byte = first_byte(member->type, object + member->offset);
    }
    return type->kind <= TYPE_POINTER ? object : byte;
}

enum migrate_result migrate_corrupt(void)
{
    const struct pairs *image = &migration.image;
    size_t start = random_below(&migration.random, image->count + 1);

    for (size_t i = 0; i < image->count; i++) {
        const struct pair *pair = &image->items[(start + i) % image->count];
        uint8_t *byte = first_byte(pair->type, layout_read(&migration.to, pair->to));

        if (pair->is_copied && byte != NULL) {
            *byte ^= 1;
            return MIGRATE_DONE;
        }
    }
    migration.current = NULL;
    migration_fail("there is no variable to corrupt");
    return MIGRATE_FAILED;
}
