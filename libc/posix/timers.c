/* Interval timers, and those of timer_create. pm keeps them all, under one range of IDs. */
#include "libc/posix/clocks.h"
#include "libc/posix/probe.h"

#include "libc/thread/notifier.h"
#include <signal.h>
#include <unistd.h>

#define NOTIFIER_SHIFT 32 /* in a timer_t, above pm's ID, is that of its SIGEV_THREAD notifier */
#define NO_TIMER       (-1)
#define SECOND_US      (SECOND_NS / MICROSECOND_NS)

_Static_assert(ITIMER_REAL == PM_TIMER_REAL && ITIMER_VIRTUAL == PM_TIMER_VIRTUAL &&
                   ITIMER_PROF == PM_TIMER_PROFILE,
               "a timer's kind is passed on as it is");

static int exchange(const struct pm_timer *timer, struct pm_timer *old)
{
    union pm_timer_call call = pm_timer_call(*timer);
    int result = __pm_result(ipc_call(ENDPOINT_PM, &call.message));
    *old = call.reply;
    return result;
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

static int call_interval_timer(const struct pm_timer *timer, struct itimerval *old)
{
    struct pm_timer reply;
    if (timer->id >= PM_TIMER_KINDS) {
        return __pm_result(-EINVAL);
    }
    if (exchange(timer, &reply) != 0) {
        return -1;
    }
    if (old != NULL) {
        /* A timer that is still running must not read as zero. */
        bool is_tiny = reply.remaining_ns != 0 && reply.remaining_ns < MICROSECOND_NS;
        old->it_value = __timeval_from_ns(is_tiny ? MICROSECOND_NS : reply.remaining_ns);
        old->it_interval = __timeval_from_ns(reply.interval_ns);
    }
    return 0;
}

int getitimer(int kind, struct itimerval *value)
{
    return CAN_WRITE(value) ? call_interval_timer(&(struct pm_timer){.id = kind}, value)
                            : __pm_result(-EFAULT);
}

int setitimer(int kind, const struct itimerval *value, struct itimerval *old)
{
    if (!NULL_OR_READABLE(value) || !NULL_OR_WRITABLE(old)) {
        return __pm_result(-EFAULT);
    }
    struct pm_timer timer = {.id = kind, .is_change = true};
    if (value == NULL || !timeval_to_ns(&value->it_value, &timer.remaining_ns) ||
        !timeval_to_ns(&value->it_interval, &timer.interval_ns)) {
        return __pm_result(-EINVAL);
    }
    return call_interval_timer(&timer, old);
}

unsigned alarm(unsigned seconds)
{
    struct itimerval old = {0};
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_sec = seconds}, &old);
    bool rounds_up = old.it_value.tv_usec >= (old.it_value.tv_sec == 0 ? 1 : SECOND_US / 2);
    return (unsigned)old.it_value.tv_sec + rounds_up;
}

static int describe_event(const struct sigevent *event, struct pm_new_timer *timer)
{
    if (event == NULL) {
        timer->signal = SIGALRM;
        timer->value_is_id = true;
        return 0;
    }
    bool has_target = event->sigev_notify == SIGEV_THREAD_ID && event->sigev_notify_thread_id > 0;
    if ((event->sigev_notify == SIGEV_SIGNAL || has_target) && event->sigev_signo > 0) {
        timer->target_thread = has_target ? event->sigev_notify_thread_id : 0;
        timer->signal = event->sigev_signo;
        timer->value = (uintptr_t)event->sigev_value.sival_ptr;
        return 0;
    }
    if (event->sigev_notify == SIGEV_THREAD) {
        timer->signal = NOTIFIER_SIGNAL;
        timer->target_thread = __notifier_start(event, false);
        return timer->target_thread < 0 ? timer->target_thread : 0;
    }
    return event->sigev_notify == SIGEV_NONE ? 0 : -EINVAL;
}

int timer_create(clockid_t clock, struct sigevent *event, timer_t *created)
{
    static const enum pm_clock clocks[] = {
        [KIND_TIME_OF_DAY] = PM_CLOCK_TIME_OF_DAY,
        [KIND_SINCE_BOOT] = PM_CLOCK_ELAPSED,
        [KIND_CPU] = PM_CLOCK_CPU,
        [KIND_THREAD_CPU] = PM_CLOCK_THREAD_CPU,
    };

    if (!NULL_OR_READABLE(event) || !CAN_WRITE(created)) {
        return __pm_result(-EFAULT);
    }
    enum clock_kind kind = __clock_kind(clock);
    pid_t owner = __clock_owner(clock);
    if (kind == KIND_UNKNOWN || (kind == KIND_CPU && owner != 0 && owner != getpid())) {
        return __pm_result(kind == KIND_UNKNOWN ? -EINVAL : -ENOTSUP);
    }
    struct pm_new_timer timer = {.clock = clocks[kind],
                                 .counted_thread = kind == KIND_THREAD_CPU ? owner : 0};
    if (__pm_result(describe_event(event, &timer)) != 0) {
        return -1;
    }
    pid_t notifier = event != NULL && event->sigev_notify == SIGEV_THREAD ? timer.target_thread : 0;
    int64_t id = ask_pm_timer_create(ENDPOINT_PM, timer);
    if (id >= 0) {
        *created = (timer_t)notifier << NOTIFIER_SHIFT | (timer_t)id;
    } else if (notifier != 0) {
        __notifier_end(notifier);
    }
    return __pm_result(id < 0 ? id : 0);
}

/* The interval timers are not to be reached this way. */
static int32_t id_of(timer_t timer)
{
    bool is_possible = timer >> NOTIFIER_SHIFT < PROCESS_CLOCKS && (int32_t)timer >= PM_TIMER_KINDS;

    return is_possible ? (int32_t)timer : NO_TIMER;
}

int timer_delete(timer_t timer)
{
    pid_t notifier = (pid_t)(timer >> NOTIFIER_SHIFT);
    int result =
        __pm_result(ask_pm_timer_delete(ENDPOINT_PM, (struct pm_timer_id){.id = id_of(timer)}));

    if (result == 0 && notifier != 0) {
        __notifier_end(notifier);
    }
    return result;
}

static int call_created_timer(const struct pm_timer *timer, struct itimerspec *old)
{
    struct pm_timer reply;
    if (exchange(timer, &reply) != 0) {
        return -1;
    }
    if (old != NULL) {
        old->it_value = __timespec_from_ns(reply.remaining_ns);
        old->it_interval = __timespec_from_ns(reply.interval_ns);
    }
    return 0;
}

int timer_gettime(timer_t timer, struct itimerspec *value)
{
    return CAN_WRITE(value) ? call_created_timer(&(struct pm_timer){.id = id_of(timer)}, value)
                            : __pm_result(-EFAULT);
}

int timer_settime(timer_t timer, int flags, const struct itimerspec *value, struct itimerspec *old)
{
    if (!NULL_OR_READABLE(value) || !NULL_OR_WRITABLE(old)) {
        return __pm_result(-EFAULT);
    }
    if (value == NULL || !__timespec_is_valid(&value->it_value) ||
        !__timespec_is_valid(&value->it_interval)) {
        return __pm_result(-EINVAL);
    }
    struct pm_timer wanted = {
        .remaining_ns = __timespec_to_ns(&value->it_value),
        .interval_ns = __timespec_to_ns(&value->it_interval),
        .id = id_of(timer),
        .is_change = true,
        .is_absolute = (flags & TIMER_ABSTIME) != 0,
    };
    return call_created_timer(&wanted, old);
}

int timer_getoverrun(timer_t timer)
{
    struct pm_timer reply;
    return exchange(&(struct pm_timer){.id = id_of(timer)}, &reply) != 0 ? -1 : reply.overrun;
}
