/*
 * attest answers remote verifiers. It has no network: any program may relay their messages, and
 * none is trusted to. docs/attestation.md describes the whole.
 */
#include "servers/attest/attest.h"

DEFINE_DISPATCH(ATTEST, attest);

static uint64_t armed_ns = NEVER;

int64_t serve_attest_exchange(endpoint_t sender, struct buffer message, struct buffer answer)
{
    struct asker asker = {.endpoint = sender, .answer = answer.grant};
    struct wire_header header;

    if (buffer_read(message, 0, &header, sizeof header) != 0 || header.magic != WIRE_MAGIC ||
        header.size != message.size) {
        wire_refuse(&asker, REFUSAL_MALFORMED);
    } else if (header.version != WIRE_VERSION || header.type == WIRE_KEYLESS_PATH_CHALLENGE) {
        wire_refuse(&asker, REFUSAL_VERSION);
    } else {
        challenge_serve(&asker, &header, message);
    }
    return REPLY_LATER;
}

int64_t serve_attest_has_key(endpoint_t)
{
    return challenge_has_key();
}

static int64_t call(const struct message *request, struct payload *reply)
{
    return attest_dispatch(request->sender, request, reply);
}

static void timer(void)
{
    uint64_t now_ns = kernel_clock();

    armed_ns = NEVER;
    if (measurer_deadline() <= now_ns) {
        measurer_run();
    }
    if (path_deadline() <= now_ns) {
        path_cut_off();
    }
}

/* Setting the timer anew would forget an expiry, so a stream of calls could put a release off. */
static void between_messages(void)
{
    uint64_t next_ns =
        measurer_deadline() < path_deadline() ? measurer_deadline() : path_deadline();

    if (next_ns < armed_ns) {
        armed_ns = next_ns;
        kernel_timer_set(next_ns);
    }
}

const struct component component = {
    .start = challenge_init,
    .call = call,
    .cancel = path_cancel,
    .timer = timer,
    .between_messages = between_messages,
};
