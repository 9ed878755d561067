/* A component that commits whichever planted fault it is asked for. */
#include "test/faults/planted.h"

#include <riffle/component.h>

static int64_t call(const struct message *request, struct payload *)
{
    return planted_commit(request->type);
}

const struct component component = {.call = call};
