/* Lists the struct layouts of any build, whose metadata may be damaged. */
#include "lib/migrate/layout.h"

#include <riffle/migrate.h>

static bool is_struct_sound(const struct layout *layout, const struct metadata_type *type)
{
    const struct metadata *header = layout->header;

    if (type->name >= header->names_size || type->inner + type->count > header->member_count) {
        return false;
    }
    for (unsigned i = 0; i < type->count; i++) {
        if (layout->members[type->inner + i].name >= header->names_size) {
            return false;
        }
    }
    return true;
}

static bool open_untrusted(struct layout *layout, const struct metadata *header, size_t size)
{
    if (size < sizeof *header || header->names_size == 0) {
        return false;
    }
    uint64_t objects = (uint64_t)header->variable_count + header->target_count;
    uint64_t needed = sizeof *header + objects * sizeof(struct metadata_object) +
                      header->type_count * sizeof(struct metadata_type) +
                      header->member_count * sizeof(struct metadata_member) + header->names_size;
    if (needed > size || !layout_open(layout, header) ||
        layout->names[header->names_size - 1] != '\0') {
        return false;
    }
    for (unsigned i = 0; i < header->type_count; i++) {
        if (layout->types[i].kind == TYPE_STRUCT && !is_struct_sound(layout, &layout->types[i])) {
            return false;
        }
    }
    return true;
}

bool migrate_list_members(const void *metadata, size_t size,
                          void (*visit)(const struct migrate_member *member, void *context),
                          void *context)
{
    struct layout layout = {0};

    if (!open_untrusted(&layout, metadata, size)) {
        return false;
    }
    for (unsigned i = 0; i < layout.header->type_count; i++) {
        const struct metadata_type *type = &layout.types[i];

        for (unsigned j = 0; type->kind == TYPE_STRUCT && j < type->count; j++) {
            const struct metadata_member *member = &layout.members[type->inner + j];
            const struct migrate_member listed = {
                .tag = layout.names + type->name,
                .name = layout.names + member->name,
                .offset = member->offset,
                .is_first = j == 0,
            };
            visit(&listed, context);
        }
    }
    return true;
}
