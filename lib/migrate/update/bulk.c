/* Bulk memory is handed over as it is, so the new version must lay it out as the old one did. */
#include "lib/migrate/update/update.h"

#include <string.h>

static bool has_fact(const struct layout *layout, const struct metadata_type *list, uint32_t fact)
{
    for (unsigned i = 0; i < list->count; i++) {
        if (layout->members[list->inner + i].offset == fact) {
            return true;
        }
    }
    return false;
}

static bool has_name(const struct layout *layout, const struct metadata_type *list,
                     const char *name)
{
    for (unsigned i = 0; i < list->count; i++) {
        if (strcmp(layout->names + layout->members[list->inner + i].name, name) == 0) {
            return true;
        }
    }
    return false;
}

/* The first member of `one` that `other` lacks, by its name or else by all about it; or NULL. */
static const char *first_lacking(const struct layout *layout, const struct metadata_type *one,
                                 const struct layout *other_layout,
                                 const struct metadata_type *other, bool is_by_name)
{
    for (unsigned i = 0; i < one->count; i++) {
        const struct metadata_member *member = &layout->members[one->inner + i];
        const char *name = layout->names + member->name;

        if (is_by_name ? !has_name(other_layout, other, name)
                       : !has_fact(other_layout, other, member->offset)) {
            return name;
        }
    }
    return NULL;
}

/* One change shifts all that follows it, so those that were added or removed are named first. */
static void refuse(const struct metadata_type *old, const struct metadata_type *new)
{
    const char *tag = update.old.names + old->name;
    const char *member = first_lacking(&update.new, new, &update.old, old, true);

    member = member != NULL ? member : first_lacking(&update.old, old, &update.new, new, true);
    member = member != NULL ? member : first_lacking(&update.old, old, &update.new, new, false);
    const struct change change = {.owner = member != NULL ? tag : NULL,
                                  .name = member != NULL ? member : tag};
    update_fail(&change, old->count != 0 ? "it lies in bulk memory, whose layout can't change"
                                         : "it is bulk memory, whose size can't change");
}

static void compare(const struct metadata_type *old)
{
    const struct metadata_type *namesake = NULL;

    for (unsigned i = 0; i < update.new.header->type_count; i++) {
        const struct metadata_type *new = &update.new.types[i];

        if (new->kind == TYPE_BULK &&
            strcmp(update.old.names + old->name, update.new.names + new->name) == 0) {
            if (new->value == old->value) {
                return;
            }
            namesake = new;
        }
    }
    if (namesake != NULL) {
        refuse(old, namesake);
    }
}

void bulk_compare(void)
{
    for (unsigned i = 0; i < update.old.header->type_count && migration.bulk_count != 0; i++) {
        if (update.old.types[i].kind == TYPE_BULK) {
            compare(&update.old.types[i]);
        }
    }
}
