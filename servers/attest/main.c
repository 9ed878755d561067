/*
 * attest answers remote verifiers. It has no network: any program may relay their messages, and
 * none is trusted to. docs/attestation.md describes the whole.
 */
#include "servers/attest/attest.h"

static uint64_t armed_ns = NEVER;

static int64_t exchange(const struct message *request)
{
    struct asker asker = {.endpoint = request->sender, .answer = request->buffers[1].grant};
    struct buffer message = request->buffers[0];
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

static bool is_root(endpoint_t process)
{
    struct process_info info;

    return kernel_process_info(process, &info) == 0 && info.user == 0 && !info.is_component;
}

static int64_t call(const struct message *request, struct payload *reply)
{
    (void)reply;
    switch (request->type) {
    case ATTEST_HAS_KEY:
        return challenge_has_key();
    case ATTEST_EXCHANGE:
        return exchange(request);
    case ATTEST_OFFER:
        return is_root(request->sender) ? path_offer(request) : -EPERM;
    case ATTEST_FOLLOW:
        return is_root(request->sender) ? path_follow(request) : -EPERM;
    default:
        return -ENOSYS;
    }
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
