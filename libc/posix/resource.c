/* Resource limits and usage. All of a process's CPU time counts as user time. */
#include "libc/posix/program.h"

#include <sys/resource.h>
#include <sys/times.h>

#define KIBIBYTE 1024

_Static_assert(RLIM_INFINITY == PM_UNLIMITED, "limits are passed on as they are");

int getrlimit(int resource, struct rlimit *limit)
{
    struct message message = PM_MESSAGE(PM_LIMIT, pm_limit, .resource = (uint32_t)resource);
    if (__pm_call(&message) != 0) {
        return -1;
    }
    const struct pm_limit *reply = PAYLOAD_AS(struct pm_limit, &message.payload);
    *limit = (struct rlimit){.rlim_cur = reply->soft, .rlim_max = reply->hard};
    return 0;
}

int setrlimit(int resource, const struct rlimit *limit)
{
    struct message message =
        PM_MESSAGE(PM_LIMIT, pm_limit, .soft = limit->rlim_cur, .hard = limit->rlim_max,
                   .resource = (uint32_t)resource, .is_change = true);
    return __pm_call(&message);
}

static struct pm_usage_reply own_usage(void)
{
    struct message message = {.type = PM_USAGE};
    ipc_call(ENDPOINT_PM, &message);
    return *PAYLOAD_AS(struct pm_usage_reply, &message.payload);
}

void __rusage_from(const struct pm_usage *usage, struct rusage *rusage)
{
    *rusage = (struct rusage){
        .ru_utime = __timeval_from_ns(usage->cpu_ns),
        .ru_maxrss = (long)(usage->peak_pages * PAGE_BYTES / KIBIBYTE),
    };
}

int getrusage(int who, struct rusage *rusage)
{
    if (who != RUSAGE_SELF && who != RUSAGE_CHILDREN) {
        return __pm_result(-EINVAL);
    }
    struct pm_usage_reply usage = own_usage();
    __rusage_from(who == RUSAGE_SELF ? &usage.own : &usage.children, rusage);
    return 0;
}

clock_t times(struct tms *ticks)
{
    if (ticks != NULL) {
        struct pm_usage_reply usage = own_usage();
        *ticks = (struct tms){
            .tms_utime = usage.own.cpu_ns / TICK_NS,
            .tms_cutime = usage.children.cpu_ns / TICK_NS,
        };
    }
    return kernel_clock() / TICK_NS;
}
