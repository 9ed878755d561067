/*
 * Converts a pointer: finds the object that it points into, then the place in that object's type.
 *
 * What a pointer is declared to point to plays no part. A randomized struct opens with padding, and
 * padding follows each of its arrays, so an address names one place. Where it could still name two
 * that have come apart, the migration fails rather than guess.
 */
#include "lib/migrate/migration.h"
#include <riffle/tags.h>

#define NOWHERE   UINT64_MAX       /* the offset is in padding */
#define AMBIGUOUS (UINT64_MAX - 1) /* it means two places */

/* Values such as NULL, SIG_IGN and MAP_FAILED, which are no address in any user space. */
#define SPECIAL_BELOW USER_START
#define SPECIAL_FROM  (USER_END + VIEW_OFFSET)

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
    uint64_t place = offset == 0 ? 0 : NOWHERE;
    uint64_t past_scalar = NOWHERE;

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
            place = agreed(place, base + migration.to.types[index].size);
        } else {
            past_scalar = base + migration.to.types[index].size;
        }
    }
    return place != NOWHERE ? place : past_scalar;
}

/* `offset` is into an array of `type`, which starts at `object`. */
static uint64_t convert_offset(unsigned type, uint64_t offset, const uint8_t *object)
{
    const struct metadata_type *old = &migration.from.types[type];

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

static uint64_t dangling(void)
{
    migration.statistics.dangling_pointers++;
    return 0;
}

static uint64_t unexplained(const char *problem)
{
    migration_fail(problem);
    return 0;
}

static uint64_t pointer_into(const struct pair *object, uint64_t value, bool is_computed)
{
    uint64_t offset = offset_in_object(object, value - object->from);

    if (offset == AMBIGUOUS) {
        return unexplained("it points where two members meet, or into one that stays behind");
    }
    if (offset != NOWHERE) {
        return object->to + offset;
    }
    /* The member that it named is gone: its memory was reused, or its union holds another. */
    return is_computed ? unexplained("it points into a struct's padding") : dangling();
}

/*
 * A pointer that no arithmetic reaches was made to point into an object. If there is none now, that
 * has been freed. Any other could be `array - 1`, so it is dead only if it is in what was freed.
 */
static uint64_t pointer_to_no_object(uint64_t value, bool is_computed)
{
    if (is_in_stacks(value) || is_in_locals(value)) {
        return dangling(); /* no frame outlives its handler */
    }
    if (value >= IMAGE_START && value < IMAGE_END) {
        return unexplained("it points into the image, but at no object");
    }
    if (value >= BULK_START && value < BULK_END) {
        return unexplained("it points outside its bulk memory");
    }
    if (!is_computed && (value < IMAGE_START || (value >= MMAP_START && value < MMAP_END))) {
        return value; /* a component has nothing there, so it is a program's address */
    }
    if (is_computed && !registry_was_freed(migration.old_registry, value)) {
        return unexplained("it points outside every heap object, and may be live");
    }
    return dangling();
}

uint64_t pointer_convert(uint64_t value, const struct metadata_type *type)
{
    if (value < SPECIAL_BELOW || value >= SPECIAL_FROM) {
        return value;
    }
    const struct pair *object = pairs_find(&migration.heap, value);
    if (object == NULL) {
        object = pairs_find(&migration.image, value);
    }
    if (object != NULL && value == object->from) {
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
