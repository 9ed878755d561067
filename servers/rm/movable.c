#include "servers/rm/movable.h"
#include <string.h>

struct movable *movables[RM_MAX_MOVABLES];
unsigned movable_count;

const char movable_must_wait[] = "another move must end first";

void movable_add(struct movable *movable)
{
    movable->status->period_ns = RM_PERIOD_SYSTEM;
    movables[movable_count++] = movable;
}

struct movable *movable_named(const char *name)
{
    for (unsigned i = 0; i < movable_count; i++) {
        if (strcmp(movables[i]->status->name, name) == 0) {
            return movables[i];
        }
    }
    return NULL;
}

void movable_note_birth(struct movable *movable, uint64_t now_ns)
{
    movable->last_worked_ns = movable->has_worked ? now_ns - movable->worked_ns : 0;
    movable->has_worked = false;
    movable->worked_ns = now_ns;
    movable->born_ns = now_ns;
    movable->last_move_ns = now_ns;
}
