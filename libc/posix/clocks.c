/* Clocks and sleeps. Neither asks a server, but for CPU time. */
#include "libc/posix/clocks.h"

#include "libc/posix/probe.h"
#include "libc/thread/futex.h"

static bool is_among(clockid_t clock, clockid_t first)
{
    return clock > first && clock < first + PROCESS_CLOCKS;
}

pid_t __clock_owner(clockid_t clock)
{
    return clock > PROCESS_CLOCKS ? clock % PROCESS_CLOCKS : 0;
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
        if (clock == CLOCK_THREAD_CPUTIME_ID || is_among(clock, THREAD_CLOCKS)) {
            return KIND_THREAD_CPU;
        }
        return is_among(clock, PROCESS_CLOCKS) ? KIND_CPU : KIND_UNKNOWN;
    }
}

/* Nanoseconds, or a negated error. */
static int64_t read_ns(clockid_t clock)
{
    enum clock_kind kind = __clock_kind(clock);
    if (kind == KIND_CPU) {
        return ask_pm_cpu_time(ENDPOINT_PM, (struct pm_target){.pid = __clock_owner(clock)});
    }
    if (kind == KIND_THREAD_CPU) {
        union pm_thread_usage_call call =
            pm_thread_usage_call((struct pm_target){.pid = __clock_owner(clock)});
        int64_t error = ipc_call(ENDPOINT_PM, &call.message);
        return error != 0 ? error : (int64_t)(call.reply.own.user_ns + call.reply.own.system_ns);
    }
    if (kind == KIND_TIME_OF_DAY) {
        return kernel_time_of_day();
    }
    return kind == KIND_UNKNOWN ? -EINVAL : (int64_t)kernel_clock();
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
        *resolution = __timespec_from_ns(__clock_kind(clock) >= KIND_CPU ? TICK_NS : 1);
    }
    return 0;
}

int clock_settime(clockid_t clock, const struct timespec *time)
{
    if (clock == CLOCK_REALTIME && !CAN_READ(time)) {
        return __pm_result(-EFAULT);
    }
    if (clock != CLOCK_REALTIME || !__timespec_is_valid(time)) {
        return __pm_result(-EINVAL);
    }
    return __pm_result(
        ask_pm_set_time(ENDPOINT_PM, (struct pm_time){.time_ns = __timespec_to_ns(time)}));
}

int settimeofday(const struct timeval *time, const struct timezone *)
{
    if (time == NULL) {
        return 0;
    }
    if (!CAN_READ(time)) {
        return __pm_result(-EFAULT);
    }
    if (time->tv_usec < 0 || time->tv_usec >= SECOND_NS / MICROSECOND_NS) {
        return __pm_result(-EINVAL);
    }
    return clock_settime(
        CLOCK_REALTIME,
        &(struct timespec){.tv_sec = time->tv_sec, .tv_nsec = time->tv_usec * MICROSECOND_NS});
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

/* It waits on the count of handlers, so one that runs just before the wait ends it too. */
static int sleep_until(struct deadline deadline)
{
    unsigned *handled = (unsigned *)&__self()->delivery.handled;
    unsigned before = __word_read(handled);
    int error = 0;

    while ((error == 0 || error == EINTR) && __word_read(handled) == before) {
        error = __futex_wait_cancellably(handled, before, 0, deadline);
    }
    if (error == ECANCELED) {
        __cancel_now();
    }
    return error == ETIMEDOUT ? 0 : EINTR;
}

int clock_nanosleep(clockid_t clock, int flags, const struct timespec *time, struct timespec *left)
{
    enum clock_kind kind = __clock_kind(clock);
    if (kind != KIND_UNKNOWN && !CAN_READ(time)) {
        return EFAULT;
    }
    if (kind == KIND_UNKNOWN || kind == KIND_THREAD_CPU || !__timespec_is_valid(time)) {
        return EINVAL;
    }
    if (kind == KIND_CPU) {
        return ENOTSUP;
    }
    bool is_absolute = flags & TIMER_ABSTIME;
    uint64_t deadline_ns = is_absolute ? __timespec_to_ns(time) : __deadline_after(time);
    struct timespec end = __timespec_from_ns(deadline_ns);
    bool follows_time_of_day = is_absolute && kind == KIND_TIME_OF_DAY;
    int error = sleep_until((struct deadline){
        .time = &end, .clock = follows_time_of_day ? CLOCK_REALTIME : CLOCK_MONOTONIC});
    if (error == EINTR && !is_absolute && left != NULL) {
        if (!CAN_WRITE(left)) {
            return EFAULT;
        }
        *left = __timespec_from_ns(excess(deadline_ns, kernel_clock()));
    }
    return error;
}

int nanosleep(const struct timespec *duration, struct timespec *left)
{
    return __pm_result(-clock_nanosleep(CLOCK_MONOTONIC, 0, duration, left));
}
