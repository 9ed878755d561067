/* The kernel as a thing to move. It does all the work itself, and rm only says when. */
#include "servers/rm/movable.h"
#include <riffle/format.h>
#include <riffle/kernel.h>

static endpoint_t endpoint(const struct movable *)
{
    return ENDPOINT_KERNEL;
}

static const char *begin(struct movable *movable)
{
    const struct wish *wish = &movable->wish;
    int result = kernel_move_self(wish->verify, wish->injection, wish_timeout_ns(wish));

    return result == 0 ? NULL : "it is moving already";
}

static void finish(struct movable *, const struct move_report *report,
                   char reason[MOVE_REASON_SIZE])
{
    format_text(reason, MOVE_REASON_SIZE, "%s", report->reason);
}

void movable_add_kernel(uint32_t build)
{
    static const struct movable_kind kind = {
        .endpoint = endpoint, .begin = begin, .finish = finish};
    static struct rm_status status = {.name = RM_KERNEL_NAME, .state = RM_RUNNING};
    static struct movable kernel = {.kind = &kind, .status = &status};

    status.build = build;
    movable_add(&kernel);
}
