/* What lets a build take over from another version. `riffle cc --component` links it. */
#include "internal.h"

extern const bool successor_can_update;
const bool successor_can_update = true;

enum migrate_result successor_prepare_update(const struct migrate_request *request)
{
    return migrate_prepare_update(request, component.convert);
}

static void log_change(const char *line)
{
    component_log("update: %s", line);
}

void successor_finish_update(void)
{
    migrate_finish_update(log_change);
}
