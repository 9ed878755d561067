/* Takes large spaces apart in slices. No malloc here: vm's own may be what needs the memory. */
#include "vm.h"

#define MOST_WAITING 64

static space_t waiting[MOST_WAITING];
static unsigned waiting_count;

static void take_some_apart(void)
{
    if (kernel_space_destroy(waiting[waiting_count - 1]) != -EAGAIN) {
        waiting_count--;
    }
}

int teardown_begin(space_t handle)
{
    int error = kernel_space_destroy(handle);
    if (error != -EAGAIN) {
        return error;
    }
    while (waiting_count == MOST_WAITING) {
        take_some_apart();
    }
    waiting[waiting_count++] = handle;
    component_request_slice();
    return 0;
}

void teardown_slice(void)
{
    if (waiting_count > 0) {
        take_some_apart();
    }
    if (waiting_count > 0) {
        component_request_slice();
    }
}

bool teardown_hurry(void)
{
    if (waiting_count == 0) {
        return false;
    }
    take_some_apart();
    kernel_progress();
    return true;
}
