/* What the driver may call in an instance of versions.c. */
#include "test/lit/migrate/Inputs/instance.h"
#include "test/lit/migrate/Inputs/versions.h"
#include "test/migrate/cases.h"

#include <riffle/component.h>

extern char *allocator_arena;

static char *bulk_memory RIFFLE_INSTANCE;

void *component_bulk(size_t size)
{
    return size <= CASES_BULK_BYTES ? bulk_memory : NULL;
}

static void make(char *bulk)
{
    bulk_memory = bulk;
    versions_make();
}

static enum migrate_result prepare_update(const struct migrate_request *request)
{
    return migrate_prepare_update(request, versions_convert);
}

__attribute__((visibility("default"))) const struct instance instance = {
    .root = migrate_root,
    .prepare = migrate_prepare,
    .prepare_update = prepare_update,
    .run = migrate_run,
    .verify = migrate_verify,
    .finish = migrate_finish,
    .finish_update = migrate_finish_update,
    .reason = migrate_reason,
    .make = make,
    .damage = versions_damage,
    .check = versions_check,
    .arena = &allocator_arena,
};
