#include "userland/manager/layouts.h"
#include <stdlib.h>
#include <string.h>

static struct layout of_movable(const struct rm_movable *movable)
{
    const char *resting = movable->has_worked ? "busy" : "idle";
    struct layout layout = {.state = movable->is_moving ? "moving" : resting,
                            .generation = movable->status.generation,
                            .age_ns = movable->age_ns,
                            .worst_age_ns = movable->worst_age_ns,
                            .last_pause_ns = movable->status.last_pause_ns};

    strlcpy(layout.name, movable->status.name, sizeof layout.name);
    return layout;
}

struct layouts layouts_take(void)
{
    struct movables movables;

    manager_movables(&movables);
    struct layouts layouts = {.each = calloc(movables.count, sizeof *layouts.each)};
    if (layouts.each == NULL) {
        fail(EXIT_FAILURE, "out of memory");
    }
    for (size_t i = 0; i < movables.count; i++) {
        if (movables.each[i].status.state == RM_RUNNING) {
            layouts.each[layouts.count++] = of_movable(&movables.each[i]);
        }
    }
    return layouts;
}
