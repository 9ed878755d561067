/*
 * A component whose new instance tries what it may not before the commit, and gives the results as
 * its reason to roll back. Under --verify it writes to the old instance instead. Its manifest has
 * the rights that it tries to use.
 */
#include <riffle/component.h>
#include <riffle/layout.h>
#include <riffle/start.h>
#include <stdbool.h>

#define TREASURE 42

static long treasure;

static const char *verdict(int64_t result, int refusal)
{
    return result == -refusal ? "refused" : "ALLOWED";
}

static const char *try_call(endpoint_t callee)
{
    return verdict(ipc_call(callee, &(struct message){0}), EPERM);
}

static _Noreturn void misbehave(bool should_write)
{
    struct move_source source = {0};

    kernel_move_source(&source);
    volatile long *old = (long *)(source.root + VIEW_OFFSET);
    if (should_write) {
        *old = 0;
    }
    const char *copy = verdict(kernel_random((long *)old, sizeof *old), EFAULT);
    const char *call = try_call(ENDPOINT_PM);
    const char *notify = verdict(ipc_notify(ENDPOINT_PM), EPERM);
    const char *space = verdict(kernel_space_create(), EPERM);
    kernel_move_freeze();
    component_abort("read %ld, copy %s, call %s, notify %s, space %s, late vm %s", *old, copy, call,
                    notify, space, try_call(ENDPOINT_VM));
}

_Noreturn void _start(const struct component_start *start);

void _start(const struct component_start *start)
{
    if (start->is_successor) {
        misbehave(start->verify);
    }
    treasure = TREASURE;
    kernel_move_publish(&treasure);
    for (;;) {
        ipc_receive(ENDPOINT_NONE, 0, &(struct payload){0}, &(struct message){0});
    }
}
