#include "cut_off.h"

#include <riffle/component.h>
#include <riffle/users.h>

static uint32_t served_user;
static bool is_unknown_to_kernel;
static bool has_had_cut_offs;

void cut_off_serve(uint32_t user, bool is_woken)
{
    served_user = user;
    is_unknown_to_kernel = is_woken;
}

void cut_off_notified(void)
{
    has_had_cut_offs = true;
}

int cut_off_check(endpoint_t server)
{
    if (!is_unknown_to_kernel && !(has_had_cut_offs && served_user != ROOT_USER)) {
        return 0;
    }
    is_unknown_to_kernel = false;
    return kernel_work_for(served_user, server);
}
