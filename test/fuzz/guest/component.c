/*
 * The fuzzer as a component. It may talk to every other, but has none of the kernel's rights. Its
 * own calls may end it or spoil its moves, and must harm nobody else.
 */
#include "fuzz.h"

#include <riffle/component.h>

static endpoint_t waiting;

static int64_t call(const struct message *request, struct payload *reply)
{
    (void)reply;
    if (request->type != FUZZ_RUN) {
        return -ENOSYS;
    }
    waiting = request->sender;
    fuzz_seed(PAYLOAD_AS(const struct fuzz_run, &request->payload)->seed);
    fuzz_find_components();
    fuzz_remember(request->buffers[0].grant);
    int64_t result = FUZZ_PASSED;
    for (int made = 0; made < FUZZ_BATCH && result == FUZZ_PASSED; made++) {
        struct outcome outcome = fuzz_make_call();
        if (outcome.finding != NULL) {
            component_log("request %u of endpoint %u: %s", outcome.type, outcome.server,
                          outcome.finding);
            result = FUZZ_FAILED;
        }
    }
    waiting = ENDPOINT_NONE;
    return result;
}

/* It was moved at one of its random receives, in the middle of a batch. */
static void between_messages(void)
{
    if (waiting != ENDPOINT_NONE) {
        ipc_reply(waiting, -EINTR, NULL);
        waiting = ENDPOINT_NONE;
    }
}

const struct component component = {.call = call, .between_messages = between_messages};
