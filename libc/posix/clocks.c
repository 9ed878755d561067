/*
 * Clocks, sleeps and interval timers. The time of day is the kernel's clock plus the time of boot,
 * so reading it asks no server, and nothing can set it.
 */
#include "libc/posix/interruptible.h"
#include "libc/posix/program.h"

#include <time.h>
#include <unistd.h>

#define SECOND_US (SECOND_NS / MICROSECOND_NS)

_Static_assert(ITIMER_REAL == PM_TIMER_REAL && ITIMER_VIRTUAL == PM_TIMER_VIRTUAL &&
                   ITIMER_PROF == PM_TIMER_PROFILE,
               "a timer's kind is passed on as it is");

enum clock_kind {
    KIND_UNKNOWN,
    KIND_TIME_OF_DAY,
    KIND_SINCE_BOOT,
    KIND_CPU,
};

static enum clock_kind kind_of(clockid_t clock)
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
        return KIND_UNKNOWN;
    }
}

/* What a clock showed when kernel_clock was zero. */
static uint64_t origin_ns(enum clock_kind kind)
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

static uint64_t read_ns(enum clock_kind kind)
{
    if (kind != KIND_CPU) {
        return origin_ns(kind) + kernel_clock();
    }
    struct message message = {.type = PM_CPU_TIME};
    return (uint64_t)ipc_call(ENDPOINT_PM, &message);
}

static struct timespec timespec_from_ns(uint64_t time_ns)
{
    return (struct timespec){.tv_sec = (time_t)(time_ns / SECOND_NS),
                             .tv_nsec = (long)(time_ns % SECOND_NS)};
}

int clock_gettime(clockid_t clock, struct timespec *time)
{
    if (kind_of(clock) == KIND_UNKNOWN) {
        return __pm_result(-EINVAL);
    }
    *time = timespec_from_ns(read_ns(kind_of(clock)));
    return 0;
}

int clock_getres(clockid_t clock, struct timespec *resolution)
{
    if (kind_of(clock) == KIND_UNKNOWN) {
        return __pm_result(-EINVAL);
    }
    if (resolution != NULL) {
        *resolution = timespec_from_ns(kind_of(clock) == KIND_CPU ? TICK_NS : 1);
    }
    return 0;
}

int clock_settime(clockid_t clock, const struct timespec *time)
{
    return __pm_result(clock == CLOCK_REALTIME && __timespec_is_valid(time) ? -ENOSYS : -EINVAL);
}

int gettimeofday(struct timeval *time, void *zone)
{
    if (time != NULL) {
        *time = __timeval_from_ns(read_ns(KIND_TIME_OF_DAY));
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
    enum clock_kind kind = kind_of(clock);
    if (kind == KIND_UNKNOWN || !__timespec_is_valid(time)) {
        return EINVAL;
    }
    if (kind == KIND_CPU) {
        return ENOTSUP;
    }
    bool is_absolute = flags & TIMER_ABSTIME;
    uint64_t deadline_ns =
        is_absolute ? excess(__timespec_to_ns(time), origin_ns(kind)) : __deadline_after(time);
    struct message message = PM_MESSAGE(PM_SIGNAL_WAIT, pm_signal_wait, .deadline_ns = deadline_ns);
    int64_t result = __call_until_signal(ENDPOINT_PM, &message, NULL);
    if (result == -EINTR && !is_absolute && left != NULL) {
        *left = timespec_from_ns(excess(deadline_ns, kernel_clock()));
    }
    return result == -EAGAIN ? 0 : (int)-result;
}

int nanosleep(const struct timespec *duration, struct timespec *left)
{
    return __pm_result(-clock_nanosleep(CLOCK_MONOTONIC, 0, duration, left));
}

static bool timeval_to_ns(const struct timeval *time, uint64_t *time_ns)
{
    if (time->tv_sec < 0 || time->tv_usec < 0 || time->tv_usec >= SECOND_US) {
        return false;
    }
    struct timespec exact = {.tv_sec = time->tv_sec, .tv_nsec = time->tv_usec * MICROSECOND_NS};
    *time_ns = __timespec_to_ns(&exact);
    return true;
}

static int call_timer(const struct pm_timer *timer, struct itimerval *old)
{
    struct message message = __pm_message(PM_TIMER, timer, sizeof *timer);
    if (__pm_call(&message) != 0) {
        return -1;
    }
    const struct pm_timer *reply = PAYLOAD_AS(struct pm_timer, &message.payload);
    if (old != NULL) {
        /* A timer that is still running must not read as zero. */
        bool is_tiny = reply->remaining_ns != 0 && reply->remaining_ns < MICROSECOND_NS;
        old->it_value = __timeval_from_ns(is_tiny ? MICROSECOND_NS : reply->remaining_ns);
        old->it_interval = __timeval_from_ns(reply->interval_ns);
    }
    return 0;
}

int getitimer(int kind, struct itimerval *value)
{
    return call_timer(&(struct pm_timer){.kind = (uint32_t)kind}, value);
}

int setitimer(int kind, const struct itimerval *value, struct itimerval *old)
{
    struct pm_timer timer = {.kind = (uint32_t)kind, .is_change = true};
    if (value == NULL || !timeval_to_ns(&value->it_value, &timer.remaining_ns) ||
        !timeval_to_ns(&value->it_interval, &timer.interval_ns)) {
        return __pm_result(-EINVAL);
    }
    return call_timer(&timer, old);
}

unsigned alarm(unsigned seconds)
{
    struct itimerval old = {0};
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_sec = seconds}, &old);
    bool rounds_up = old.it_value.tv_usec >= (old.it_value.tv_sec == 0 ? 1 : SECOND_US / 2);
    return (unsigned)old.it_value.tv_sec + rounds_up;
}
