/* Resource limits and usage. */
#include "libc/posix/probe.h"
#include "libc/posix/program.h"

#include <riffle/kernel.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/times.h>

#define KIBIBYTE 1024

_Static_assert(RLIM_INFINITY == PM_UNLIMITED, "limits are passed on as they are");

int getrlimit(int resource, struct rlimit *limit)
{
    if (!CAN_WRITE(limit)) {
        return __pm_result(-EFAULT);
    }
    union pm_limit_call call = pm_limit_call((struct pm_limit){.resource = (uint32_t)resource});
    if (__pm_result(ipc_call(ENDPOINT_PM, &call.message)) != 0) {
        return -1;
    }
    *limit = (struct rlimit){.rlim_cur = call.reply.soft, .rlim_max = call.reply.hard};
    return 0;
}

int setrlimit(int resource, const struct rlimit *limit)
{
    if (!CAN_READ(limit)) {
        return __pm_result(-EFAULT);
    }
    return __pm_result(ask_pm_limit(ENDPOINT_PM, (struct pm_limit){.soft = limit->rlim_cur,
                                                                   .hard = limit->rlim_max,
                                                                   .resource = (uint32_t)resource,
                                                                   .is_change = true}));
}

static struct pm_usage own_times(void)
{
    union pm_usage_call call = pm_usage_call();
    ipc_call(ENDPOINT_PM, &call.message);
    return call.reply;
}

static struct pm_usage threads_times(void)
{
    union pm_thread_usage_call call = pm_thread_usage_call((struct pm_target){.pid = 0});

    ipc_call(ENDPOINT_PM, &call.message);
    return call.reply;
}

void __rusage_from(const struct process_usage *usage, struct rusage *rusage)
{
    *rusage = (struct rusage){
        .ru_utime = __timeval_from_ns(usage->user_ns),
        .ru_stime = __timeval_from_ns(usage->system_ns),
        .ru_maxrss = (long)(usage->peak_pages * PAGE_BYTES / KIBIBYTE),
    };
}

int getrusage(int who, struct rusage *rusage)
{
    if (who != RUSAGE_SELF && who != RUSAGE_CHILDREN && who != RUSAGE_THREAD) {
        return __pm_result(-EINVAL);
    }
    if (!CAN_WRITE(rusage)) {
        return __pm_result(-EFAULT);
    }
    struct pm_usage used = who == RUSAGE_THREAD ? threads_times() : own_times();
    __rusage_from(who == RUSAGE_CHILDREN ? &used.children : &used.own, rusage);
    return 0;
}

clock_t times(struct tms *ticks)
{
    if (!NULL_OR_WRITABLE(ticks)) {
        return (clock_t)__pm_result(-EFAULT);
    }
    if (ticks != NULL) {
        struct pm_usage used = own_times();
        *ticks = (struct tms){
            .tms_utime = used.own.user_ns / TICK_NS,
            .tms_stime = used.own.system_ns / TICK_NS,
            .tms_cutime = used.children.user_ns / TICK_NS,
            .tms_cstime = used.children.system_ns / TICK_NS,
        };
    }
    return kernel_clock() / TICK_NS;
}

int getloadavg(double loads[], int count)
{
    struct system_info info = {0};
    kernel_system_info(&info);
    count = count < LOAD_AVERAGES ? count : LOAD_AVERAGES;
    for (int index = 0; index < count; index++) {
        loads[index] = (double)info.load[index] / LOAD_OF_ONE;
    }
    return count < 0 ? __pm_result(-EINVAL) : count;
}
