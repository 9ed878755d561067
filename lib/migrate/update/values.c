/* Converts the values whose joint type is TYPE_CHANGED, and verifies them. */
#include "lib/migrate/update/update.h"

#include <string.h>

#define TARGET_IS_GONE "it points to something that the new version lacks"

static const struct change *change_for(unsigned type)
{
    const struct metadata_type *joint = &update.to.types[type];

    return joint->kind == TYPE_CHANGED ? &update.changes[joint->inner] : NULL;
}

static bool is_widened(const struct change *change)
{
    return change != NULL && change->kind == CHANGE_NUMBER && change->old.size != change->new.size;
}

/* A pointer's type must change with its target's, and may not change otherwise. */
static const char *mismatch_of(const struct change *change, const struct change *target)
{
    const char *old = update.old.names + update.old.types[change->old.type].name;
    const char *new = update.new.names + update.new.types[change->new.type].name;

    if (target != NULL && target->kind == CHANGE_REMOVED) {
        return TARGET_IS_GONE;
    }
    if (target != NULL && target->kind == CHANGE_UNSAFE) {
        return "it points to something whose type has changed";
    }
    if (old[0] == '\0' || new[0] == '\0' || (strcmp(old, new) != 0) == is_widened(target)) {
        return NULL;
    }
    return is_widened(target) ? "it points to a widened number, but has its old type"
                              : "it is a pointer to another type now";
}

/* A constant table may have become shorter, and then its end is where an element was. */
static bool is_outside(const struct pair *object, uint64_t value, uint64_t converted)
{
    bool was_in_constant = !object->is_copied && value - object->from < object->from_size;

    return converted - object->to + was_in_constant > object->to_size;
}

/* A failure is in migration.reason. */
uint64_t pointer_update(const struct change *change, uint64_t value)
{
    if (value < migration.lowest_address || value >= migration.address_end) {
        return value;
    }
    const struct pair *object = pairs_find(&migration.heap, value);
    object = object != NULL ? object : pairs_find(&migration.image, value);
    if (object != NULL && object->type == JOINT_TYPE_GONE) {
        update_fail(change, TARGET_IS_GONE);
        return 0;
    }
    migration.pointee = update.new.types[change->new.type].name;
    migration.reached = TYPE_INDEX_BYTE;
    uint64_t converted = pointer_convert(value, &update.old.types[change->old.type]);
    if (converted == 0) {
        return 0;
    }
    bool is_gone = object != NULL && is_outside(object, value, converted);
    const char *problem =
        is_gone ? TARGET_IS_GONE : mismatch_of(change, change_for(migration.reached));
    if (problem != NULL) {
        update_fail(change, problem);
    }
    return converted;
}

static void convert_number(const struct change *change, const uint8_t *from, uint8_t *to)
{
    struct number old;
    struct number new;

    number_of(&update.old, change->old.type, &old);
    number_of(&update.new, change->new.type, &new);
    uint64_t value = number_read(&old, from);
    if (!enumerator_is_kept(&old, &new, value)) {
        update_fail(change, "it holds an enumerator that is gone, or has another value");
    }
    number_write(&new, to, value);
}

static void convert_value(struct change *change, const uint8_t *from, uint8_t *to)
{
    uint64_t pointer;

    switch (change->kind) {
    case CHANGE_ADDED:
        handler_ask(change, UPDATE_ADDED, from, to);
        return;
    case CHANGE_REMOVED:
        handler_ask(change, UPDATE_REMOVED, from, to);
        return;
    case CHANGE_UNSAFE:
        update_fail(change, change->problem);
        break;
    case CHANGE_NUMBER:
        convert_number(change, from, to);
        break;
    case CHANGE_POINTER:
        memcpy(&pointer, from, sizeof pointer);
        pointer = pointer_update(change, pointer);
        memcpy(to, &pointer, sizeof pointer);
        break;
    }
    if (migration.reason[0] != '\0' && handler_ask(change, UPDATE_UNSAFE, from, to)) {
        migration.reason[0] = '\0';
        change->was_handled = true;
    }
}

void values_convert(unsigned type, size_t count, const uint8_t *from, uint8_t *to)
{
    struct change *change = &update.changes[update.to.types[type].inner];

    for (size_t i = 0; i < count && migration.reason[0] == '\0'; i++) {
        convert_value(change, from + (i * change->old.size), to + (i * change->new.size));
        migration_step();
    }
}

void values_compare(unsigned type, size_t count, const uint8_t *new_bytes, uint8_t *old_bytes)
{
    const struct change *change = change_for(type);
    struct number old;
    struct number new;

    for (size_t i = 0; i < count && !change->was_handled; i++) {
        const uint8_t *converted = new_bytes + (i * change->new.size);
        const uint8_t *original = old_bytes + (i * change->old.size);

        migration_step();
        if (change->kind == CHANGE_POINTER) {
            migration.pointee = update.new.types[change->new.type].name;
            verify_pointer(&update.new.types[change->new.type], converted, original);
        } else if (change->kind == CHANGE_NUMBER) {
            number_of(&update.old, change->old.type, &old);
            number_of(&update.new, change->new.type, &new);
            verify_expect(number_read(&new, converted) == number_read(&old, original));
        }
    }
}
