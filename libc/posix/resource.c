/* Resource limits and usage. */
#include "libc/posix/probe.h"
#include "libc/posix/program.h"

#include <sys/resource.h>
#include <sys/times.h>

#define KIBIBYTE 1024

_Static_assert(RLIM_INFINITY == PM_UNLIMITED, "limits are passed on as they are");

int getrlimit(int resource, struct rlimit *limit)
{
    if (!CAN_WRITE(limit)) {
        return __pm_result(-EFAULT);
    }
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
    if (!CAN_READ(limit)) {
        return __pm_result(-EFAULT);
    }
    struct message message =
        PM_MESSAGE(PM_LIMIT, pm_limit, .soft = limit->rlim_cur, .hard = limit->rlim_max,
                   .resource = (uint32_t)resource, .is_change = true);
    return __pm_call(&message);
}

static struct pm_times_reply own_times(void)
{
    struct message message = {.type = PM_USAGE};
    ipc_call(ENDPOINT_PM, &message);
    return *PAYLOAD_AS(struct pm_times_reply, &message.payload);
}

void __rusage_from(const struct pm_usage *usage, uint64_t system_ns, struct rusage *rusage)
{
    *rusage = (struct rusage){
        .ru_utime = __timeval_from_ns(usage->cpu_ns - system_ns),
        .ru_stime = __timeval_from_ns(system_ns),
        .ru_maxrss = (long)(usage->peak_pages * PAGE_BYTES / KIBIBYTE),
    };
}

int getrusage(int who, struct rusage *rusage)
{
    if (who != RUSAGE_SELF && who != RUSAGE_CHILDREN) {
        return __pm_result(-EINVAL);
    }
    if (!CAN_WRITE(rusage)) {
        return __pm_result(-EFAULT);
    }
    struct pm_times_reply used = own_times();
    if (who == RUSAGE_SELF) {
        __rusage_from(&used.usage.own, used.own_system_ns, rusage);
    } else {
        __rusage_from(&used.usage.children, used.children_system_ns, rusage);
    }
    return 0;
}

clock_t times(struct tms *ticks)
{
    if (!NULL_OR_WRITABLE(ticks)) {
        return (clock_t)__pm_result(-EFAULT);
    }
    if (ticks != NULL) {
        struct pm_times_reply used = own_times();
        *ticks = (struct tms){
            .tms_utime = (used.usage.own.cpu_ns - used.own_system_ns) / TICK_NS,
            .tms_stime = used.own_system_ns / TICK_NS,
            .tms_cutime = (used.usage.children.cpu_ns - used.children_system_ns) / TICK_NS,
            .tms_cstime = used.children_system_ns / TICK_NS,
        };
    }
    return kernel_clock() / TICK_NS;
}
