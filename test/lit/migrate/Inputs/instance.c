/* What the driver may call in an instance. */
#include "test/lit/migrate/Inputs/instance.h"
#include "interfaces/metadata.h"
#include "lib/migrate/registry.h"
#include "test/migrate/cases.h"

extern const struct metadata riffle_metadata;
extern char *allocator_arena;
extern size_t allocator_live_objects;

__attribute__((visibility("default"))) const struct instance instance = {
    .root = migrate_root,
    .prepare = migrate_prepare,
    .run = migrate_run,
    .corrupt = migrate_corrupt,
    .verify = migrate_verify,
    .finish = migrate_finish,
    .reason = migrate_reason,
    .make = cases_make,
    .resize = list_resize,
    .node = list_node,
    .check = cases_check,
    .metadata = &riffle_metadata,
    .arena = &allocator_arena,
    .live_objects = &allocator_live_objects,
    .registered = &migrate_registry.count,
};
