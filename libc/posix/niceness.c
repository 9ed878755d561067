/* A process's share of the CPU, beside others of its class. */
#include "libc/posix/program.h"
#include <limits.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

int getpriority(int which, id_t who)
{
    union pm_niceness_call call =
        pm_niceness_call((struct pm_niceness){.which = which, .who = who});

    return __pm_result(ipc_call(ENDPOINT_PM, &call.message)) == 0 ? call.reply.value : -1;
}

int setpriority(int which, id_t who, int value)
{
    return __pm_result(ask_pm_niceness(
        ENDPOINT_PM,
        (struct pm_niceness){.which = which, .who = who, .value = value, .is_change = true}));
}

int nice(int increase)
{
    int value = getpriority(PRIO_PROCESS, 0) + MAX(-2 * NZERO, MIN(increase, 2 * NZERO));

    return setpriority(PRIO_PROCESS, 0, value) == 0 ? getpriority(PRIO_PROCESS, 0)
                                                    : __pm_result(-EPERM);
}
