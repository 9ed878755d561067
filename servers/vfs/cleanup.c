/* A caller waits until no such work is left at all, which is soon: all who add to it wait too. */
#include "cleanup.h"

#include "mapping.h"
#include "process.h"
#include "vnode.h"

static bool is_noted;

void cleanup_note(void)
{
    is_noted = true;
}

static bool has_work(void)
{
    return vnode_has_unreleased() || !mapping_is_tidy();
}

int64_t cleanup_run(request_handler *handler, const struct request *request)
{
    struct wait *wait = &request->caller->wait;
    if (wait->awaits_cleanup) {
        return has_work() ? wait_for_slice(request->caller) : wait->result;
    }
    is_noted = false;
    int64_t result = handler(request);
    /* pm has everybody else to serve. */
    if (!is_noted || result == REPLY_LATER || request->caller->endpoint == ENDPOINT_PM) {
        return result;
    }
    wait_end(request->caller);
    wait->awaits_cleanup = true;
    wait->ignores_signals = true;
    wait->result = result;
    return wait_for_slice(request->caller);
}
