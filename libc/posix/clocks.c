/*
 * Clocks and sleeps. The time of day is the kernel's clock plus the time of boot,
 * so reading it asks no server, and nothing can set it.
 */
#include "libc/posix/clocks.h"

#include "libc/posix/interruptible.h"
#include "libc/posix/probe.h"

/* A process's CPU clock is this plus its ID, which is smaller. */
#define PROCESS_CLOCKS (1 << 24)

static bool is_process_clock(clockid_t clock)
{
    return clock > PROCESS_CLOCKS && clock < 2 * PROCESS_CLOCKS;
}

pid_t __clock_owner(clockid_t clock)
{
    return is_process_clock(clock) ? clock - PROCESS_CLOCKS : 0;
}

enum clock_kind __clock_kind(clockid_t clock)
{
    switch (clock) {
    case CLOCK_REALTIME:
    case CLOCK_REALTIME_COARSE:
        return KIND_TIME_OF_DAY;
    case CLOCK_MONOTONIC:
    case CLOCK_MONOTONIC_RAW:
    case CLOCK_MONOTONIC_COARSE:
    case CLOCK_BOOTTIME:
        return KIND_SINCE_BOOT;
    case CLOCK_PROCESS_CPUTIME_ID:
        return KIND_CPU;
    default:
        return is_process_clock(clock) ? KIND_CPU : KIND_UNKNOWN;
    }
}

uint64_t __clock_origin_ns(enum clock_kind kind)
{
    static uint64_t boot_time_ns;
    if (kind != KIND_TIME_OF_DAY) {
        return 0;
    }
    struct system_info info;
    if (boot_time_ns == 0 && kernel_system_info(&info) == 0) {
        boot_time_ns = info.boot_time_ns;
    }
    return boot_time_ns;
}

/* Nanoseconds, or a negated error. */
static int64_t read_ns(clockid_t clock)
{
    enum clock_kind kind = __clock_kind(clock);
    if (kind == KIND_CPU) {
        return ask_pm_cpu_time(ENDPOINT_PM, (struct pm_target){.pid = __clock_owner(clock)});
    }
    return kind == KIND_UNKNOWN ? -EINVAL : (int64_t)(__clock_origin_ns(kind) + kernel_clock());
}

int clock_gettime(clockid_t clock, struct timespec *time)
{
    int64_t time_ns = read_ns(clock);
    if (time_ns < 0 || !CAN_WRITE(time)) {
        return __pm_result(time_ns < 0 ? -EINVAL : -EFAULT);
    }
    *time = __timespec_from_ns((uint64_t)time_ns);
    return 0;
}

int clock_getcpuclockid(pid_t pid, clockid_t *clock)
{
    if (pid < 0 || pid >= PROCESS_CLOCKS || (pid != 0 && read_ns(PROCESS_CLOCKS + pid) < 0)) {
        return ESRCH;
    }
    *clock = pid == 0 ? CLOCK_PROCESS_CPUTIME_ID : PROCESS_CLOCKS + pid;
    return 0;
}

int clock_getres(clockid_t clock, struct timespec *resolution)
{
    if (__clock_kind(clock) == KIND_UNKNOWN) {
        return __pm_result(-EINVAL);
    }
    if (!NULL_OR_WRITABLE(resolution)) {
        return __pm_result(-EFAULT);
    }
    if (resolution != NULL) {
        *resolution = __timespec_from_ns(__clock_kind(clock) == KIND_CPU ? TICK_NS : 1);
    }
    return 0;
}

int clock_settime(clockid_t clock, const struct timespec *time)
{
    if (clock == CLOCK_REALTIME && !CAN_READ(time)) {
        return __pm_result(-EFAULT);
    }
    return __pm_result(clock == CLOCK_REALTIME && __timespec_is_valid(time) ? -ENOSYS : -EINVAL);
}

int gettimeofday(struct timeval *time, void *zone)
{
    if (!NULL_OR_WRITABLE(time) || !NULL_OR_WRITABLE((struct timezone *)zone)) {
        return __pm_result(-EFAULT);
    }
    if (time != NULL) {
        *time = __timeval_from_ns((uint64_t)read_ns(CLOCK_REALTIME));
    }
    if (zone != NULL) {
        *(struct timezone *)zone = (struct timezone){0};
    }
    return 0;
}

static uint64_t excess(uint64_t value, uint64_t over)
{
    return value > over ? value - over : 0;
}

int clock_nanosleep(clockid_t clock, int flags, const struct timespec *time, struct timespec *left)
{
    enum clock_kind kind = __clock_kind(clock);
    if (kind != KIND_UNKNOWN && !CAN_READ(time)) {
        return EFAULT;
    }
    if (kind == KIND_UNKNOWN || !__timespec_is_valid(time)) {
        return EINVAL;
    }
    if (kind == KIND_CPU) {
        return ENOTSUP;
    }
    bool is_absolute = flags & TIMER_ABSTIME;
    uint64_t deadline_ns = is_absolute ? excess(__timespec_to_ns(time), __clock_origin_ns(kind))
                                       : __deadline_after(time);
    union pm_signal_wait_call call =
        pm_signal_wait_call((struct pm_signal_wait){.deadline_ns = deadline_ns});
    int64_t result = __call_until_signal(ENDPOINT_PM, &call.message, NULL);
    if (result == -EINTR && !is_absolute && left != NULL) {
        if (!CAN_WRITE(left)) {
            return EFAULT;
        }
        *left = __timespec_from_ns(excess(deadline_ns, kernel_clock()));
    }
    return result == -EAGAIN ? 0 : (int)-result;
}

int nanosleep(const struct timespec *duration, struct timespec *left)
{
    return __pm_result(-clock_nanosleep(CLOCK_MONOTONIC, 0, duration, left));
}
