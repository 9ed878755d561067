/* A component that makes one call, to which `cases` never answers. */
#include "interfaces/protocols/rm.h"
#include "test/migrate/cases.h"

#include <riffle/component.h>

static void start(void)
{
    kernel_timer_set(kernel_clock());
}

static void wait_for_cases(void)
{
    struct message look_up = {.type = RM_LOOK_UP};

    *PAYLOAD_AS(struct rm_service, &look_up.payload) = (struct rm_service){.name = "cases"};
    endpoint_t cases = (endpoint_t)ipc_call(ENDPOINT_RM, &look_up);
    component_log("about to wait");
    (void)ipc_call(cases, &(struct message){.type = CASES_NEVER_ANSWER});
}

const struct component component = {.start = start, .timer = wait_for_cases};
