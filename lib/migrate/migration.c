/* The migration in progress, and why it failed. */
#include "lib/migrate/migration.h"

#include <riffle/format.h>

struct migration migration RIFFLE_INSTANCE;

/* The pass replaces this. Without the pass a component runs, but can't move. */
__attribute__((weak)) const struct metadata riffle_metadata = {0};

void migration_fail(const char *problem)
{
    const struct pair *object = migration.current;
    const struct layout *own =
        migration.to.origin == (uintptr_t)&riffle_metadata ? &migration.to : &migration.from;

    if (migration.reason[0] != '\0') {
        return;
    }
    if (object == NULL) {
        format_text(migration.reason, sizeof migration.reason, "%s", problem);
        return;
    }
    bool is_on_heap = object->name == 0;
    unsigned name = object->name;
    if (is_on_heap && object->type < own->header->type_count) {
        name = own->types[object->type].name;
    }
    format_text(migration.reason, sizeof migration.reason, "%s%s%s%s: %s",
                is_on_heap ? "heap " : "", name != 0 ? own->names + name : "object",
                migration.current_member != 0 ? "." : "", own->names + migration.current_member,
                problem);
}

enum migrate_result migration_result(void)
{
    migration.current = NULL;
    migration.current_member = 0;
    return migration.reason[0] == '\0' ? MIGRATE_DONE : MIGRATE_FAILED;
}

const char *migrate_reason(void)
{
    return migration.reason;
}
