/*
 * Converts a pointer: finds the object that it points into, then the place in that object's type.
 *
 * What a pointer is declared to point to plays no part. A randomized struct opens with padding, and
 * padding follows each of its arrays, so an address names one place. Where it could still name two
 * that have come apart, the migration fails rather than guess.
 */
#include "lib/migrate/migration.h"

#define NOWHERE   UINT64_MAX       /* the offset is in padding */
#define AMBIGUOUS (UINT64_MAX - 1) /* it means two places */

static uint64_t convert_offset(unsigned type, uint64_t offset, const uint8_t *object);

static uint64_t shifted(uint64_t base, uint64_t offset)
{
    return offset >= AMBIGUOUS ? offset : base + offset;
}

/* Of two readings of one offset, either of which may be NOWHERE. */
static uint64_t agreed(uint64_t one, uint64_t other)
{
    if (one == NOWHERE || other == NOWHERE) {
        return one < other ? one : other;
    }
    return one == other ? one : AMBIGUOUS;
}

static uint64_t offset_in_struct(const struct metadata_type *record, uint64_t offset,
                                 const uint8_t *object)
{
    const struct metadata_member *members = &migration.from.members[record->inner];
    uint64_t place = offset == 0 && migration.pointee == 0 ? 0 : NOWHERE;
    uint64_t past_scalar = NOWHERE;

    /* An update may part a struct from its first member, so the pointer's type must choose. */
    if (offset == 0 && migration.pointee == record->name) {
        return 0;
    }
    for (unsigned i = 0; i < record->count; i++) {
        const struct metadata_type *type = &migration.from.types[members[i].type];
        uint64_t within = offset - members[i].offset;
        unsigned index = members[i].type;

        if (within > type->size || type->kind == TYPE_BITS || type->kind == TYPE_FLEXIBLE) {
            continue;
        }
        if (type->kind == TYPE_ARM) {
            if (!layout_arm_is_live(&migration.from, type, members, object)) {
                continue;
            }
            index = type->inner;
        }
        uint64_t base = migration.to.members[record->inner + i].offset;
        if (within < type->size) {
            const uint8_t *member = object + members[i].offset;

            place = agreed(place, shifted(base, convert_offset(index, within, member)));
        } else if (migration.from.types[index].kind == TYPE_ARRAY) {
            const struct metadata_type *array = &migration.to.types[index];

            place = agreed(place,
                           base + (uint64_t)array->value * migration.to.types[array->inner].size);
        } else {
            past_scalar = base + migration.to.types[index].size;
        }
    }
    if (place != NOWHERE) {
        return place;
    }
    return offset == 0 ? 0 : past_scalar;
}

/* `offset` is into an array of `type`, which starts at `object`. */
static uint64_t convert_offset(unsigned type, uint64_t offset, const uint8_t *object)
{
    const struct metadata_type *old = &migration.from.types[type];

    migration.reached = (uint16_t)type;
    if (migration.block_sizes[type] != 0) {
        return offset;
    }
    uint64_t within = offset % old->size;
    uint64_t base = offset / old->size * migration.to.types[type].size;
    const uint8_t *element = object + (offset - within);

    if (old->kind == TYPE_STRUCT) {
        return shifted(base, offset_in_struct(old, within, element));
    }
    if (old->kind == TYPE_ARRAY) {
        return shifted(base, convert_offset(old->inner, within, element));
    }
    /* A member that stays behind is not described, so only its start is known. */
    return old->kind == TYPE_INSTANCE && within != 0 ? AMBIGUOUS : base + within;
}

static uint64_t offset_in_object(const struct pair *object, uint64_t offset)
{
    const uint8_t *contents = layout_read(&migration.from, object->from);
    const struct metadata_member *tail = layout_flexible(&migration.from, object->type);
    unsigned type = object->type;
    uint64_t size = object->from_size;
    uint64_t base = 0;

    if (tail != NULL) {
        if (offset < tail->offset) {
            return offset_in_struct(&migration.from.types[type], offset, contents);
        }
        base = layout_flexible(&migration.to, type)->offset;
        type = migration.from.types[tail->type].inner;
        contents += tail->offset;
        offset -= tail->offset;
        size -= tail->offset;
    }
    uint64_t count = offset / migration.from.types[type].size;
    if (count >= size / migration.from.types[type].size) {
        return base + count * migration.to.types[type].size;
    }
    return shifted(base, convert_offset(type, offset, contents));
}

uint64_t pointer_dangling(void)
{
    migration.statistics.dangling_pointers++;
    return 0;
}

uint64_t pointer_unexplained(const char *problem)
{
    migration_fail(problem);
    return 0;
}

static uint64_t pointer_into(const struct pair *object, uint64_t value, bool is_computed)
{
    uint64_t offset = offset_in_object(object, value - object->from);

    if (offset == AMBIGUOUS) {
        return pointer_unexplained(
            "it points where two members meet, or into one that stays behind");
    }
    if (offset != NOWHERE) {
        return object->to + offset;
    }
    /* The member that it named is gone: its memory was reused, or its union holds another. */
    return is_computed ? pointer_unexplained("it points into a struct's padding")
                       : pointer_dangling();
}

uint64_t pointer_convert(uint64_t value, const struct metadata_type *type)
{
    if (value < migration.lowest_address || value >= migration.address_end) {
        return value;
    }
    const struct pair *object = pairs_find(&migration.heap, value);
    if (object == NULL) {
        object = pairs_find(&migration.image, value);
    }
    if (object != NULL && value == object->from && migration.update == NULL) {
        return object->to;
    }
    bool is_computed = type->value == POINTER_COMPUTED;
    if (object != NULL) {
        return pointer_into(object, value, is_computed);
    }
    for (size_t i = 0; i < migration.bulk_count; i++) {
        if (value - migration.bulk[i].from <= migration.bulk[i].size) {
            return value - migration.bulk[i].from + migration.bulk[i].to;
        }
    }
    return pointer_to_no_object(value, is_computed);
}
