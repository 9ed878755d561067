/* Finds the new type for each type of the old heap. Objects that have none are dropped. */
#include "lib/migrate/update/update.h"

#include <string.h>

/* Reasons to prefer one candidate, each stronger than all those before it. */
enum merit {
    MERIT_FITS = 1 << 0,
    MERIT_SAME_KIND = 1 << 1,
    MERIT_IS_ALLOCATED = 1 << 2,
    MERIT_SAME_VALUE = 1 << 3, /* of a struct: it is in a file of the same name */
};

static bool are_namesakes(const struct metadata_type *old, const struct metadata_type *new)
{
    return strcmp(update.old.names + old->name, update.new.names + new->name) == 0;
}

/* Two files may each have a struct with one tag. */
static bool has_own_predecessor(const struct metadata_type *new)
{
    for (unsigned i = 0; i < update.old.header->type_count; i++) {
        const struct metadata_type *old = &update.old.types[i];
        if (old->kind == TYPE_STRUCT && old->value == new->value &&are_namesakes(old, new)) {
            return true;
        }
    }
    return false;
}

static bool fits(unsigned old_type, unsigned new_type)
{
    const struct metadata_type *old = &update.old.types[old_type];
    const struct metadata_type *new = &update.new.types[new_type];
    const struct metadata_type *old_plain = plain_of(&update.old, old_type);
    const struct metadata_type *new_plain = plain_of(&update.new, new_type);

    if (old_plain != NULL) {
        return new_plain != NULL && new->is_allocated &&
               old_plain->value == new_plain->value &&are_namesakes(old_plain, new_plain);
    }
    return old->kind == new->kind &&are_namesakes(old, new) &&
           (old->kind != TYPE_STRUCT || old->value == new->value || !has_own_predecessor(new));
}

static unsigned successor_of(unsigned old_type)
{
    const struct metadata_type *old = &update.old.types[old_type];
    unsigned best = NO_TYPE;
    unsigned best_merit = 0;

    for (unsigned i = 0; i < update.new.header->type_count; i++) {
        const struct metadata_type *new = &update.new.types[i];
        if (!fits(old_type, i)) {
            continue;
        }
        unsigned merit = MERIT_FITS | (old->kind == new->kind ? MERIT_SAME_KIND : 0) |
                         (new->is_allocated ? MERIT_IS_ALLOCATED : 0) |
                         (old->value == new->value ? MERIT_SAME_VALUE : 0);
        if (merit > best_merit) {
            best = i;
            best_merit = merit;
        }
    }
    return best;
}

static void join_heap_type(unsigned old_type)
{
    const struct metadata_type *old = &update.old.types[old_type];
    unsigned new_type = successor_of(old_type);
    unsigned joint = JOINT_TYPE_GONE;
    struct change change = {.name = old->kind == TYPE_STRUCT ? update.old.names + old->name
                                                             : "an array on the heap",
                            .old = {.type = (uint16_t)old_type, .form = 1},
                            .new = {.type = (uint16_t)new_type, .form = 1},
                            .old_record = NO_TYPE};

    if (new_type != NO_TYPE) {
        joint = join_field(&change, false);
    } else if (plain_of(&update.old, old_type) != NULL) {
        joint = join_add(*old, *old);
        new_type = TYPE_INDEX_BYTE;
    } else if (old->kind == TYPE_STRUCT) {
        update_note("dropped each", &change);
    }
    if (change.kind == CHANGE_UNSAFE) {
        update_fail(&change, change.problem);
    }
    update.joint_of_old[old_type] = (uint16_t)joint;
    update.new_of_joint[joint] = (uint16_t)new_type;
}

/* Strings have TYPE_INDEX_BYTE in every build, and in the joint tables too. */
void heap_types_join(void)
{
    for (unsigned i = TYPE_INDEX_BYTE + 1; i < update.old.header->type_count; i++) {
        update.joint_of_old[i] = NO_TYPE;
        if (update.old.types[i].is_allocated) {
            join_heap_type(i);
        }
    }
}
