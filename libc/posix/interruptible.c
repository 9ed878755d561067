/* Calls that signals interrupt, and the calls that do nothing but wait for one. */
#include "libc/posix/interruptible.h"

#include "libc/posix/probe.h"
#include "libc/posix/signal_delivery.h"

#include <unistd.h>

/* Makes the call again each time that it is cancelled, until `handlers` has changed. */
static int64_t call_until_change(endpoint_t server, struct message *message,
                                 const volatile uint32_t *handlers)
{
    struct payload request = message->payload;
    uint32_t before = *handlers;
    for (;;) {
        int64_t result = __is_threaded && __cancel_is_allowed()
                             ? __cancellable_call(server, message)
                             : ipc_call(server, message);
        if (result < 0) {
            __cancel_test();
        }
        if (result != -EINTR || *handlers != before) {
            return result;
        }
        message->payload = request;
    }
}

int64_t __call_restartable(endpoint_t server, struct message *message)
{
    return call_until_change(server, message, &__self()->delivery.interrupted);
}

int64_t __call_despite_signals(endpoint_t server, struct message *message)
{
    static const uint32_t unchanging;

    return call_until_change(server, message, &unchanging);
}

int64_t __call_until_signal(endpoint_t server, struct message *message, const sigset_t *mask)
{
    if (!NULL_OR_READABLE(mask)) {
        return -EFAULT;
    }
    struct signal_window window = {.mask = SIGNAL_MASK};
    sigset_t temporary = mask != NULL ? *mask : window.mask;
    if (setjmp(window.end) != 0) {
        __signal_set_mask(window.mask);
        return -EINTR;
    }
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    __self()->delivery.window = &window;
    __signal_set_mask(temporary);
    int64_t result = call_until_change(server, message, &__self()->delivery.handled);
    __self()->delivery.window = NULL;
    __signal_set_mask(window.mask);
    return result;
}

int __signal_background(int signal)
{
    if ((SIGNAL_MASK | SIGNAL_STATE->ignored) & PM_SIGNAL_BIT(signal)) {
        return BACKGROUND_IGNORED;
    }
    uint32_t before = __self()->delivery.interrupted;
    int64_t result = ask_pm_background(ENDPOINT_PM, (struct pm_stop){.signal = signal});
    if (result < 0) {
        return (int)result;
    }
    return __self()->delivery.interrupted == before ? BACKGROUND_RETRY : -EINTR;
}

static int suspend(const sigset_t *mask)
{
    union pm_signal_wait_call call =
        pm_signal_wait_call((struct pm_signal_wait){.deadline_ns = PM_FOREVER});
    return __pm_result(__call_until_signal(ENDPOINT_PM, &call.message, mask));
}

int sigsuspend(const sigset_t *mask)
{
    return mask != NULL ? suspend(mask) : __pm_result(-EFAULT);
}

int pause(void)
{
    return suspend(NULL);
}

int sigtimedwait(const sigset_t *signals, siginfo_t *info, const struct timespec *timeout)
{
    if (!CAN_READ(signals) || !NULL_OR_WRITABLE(info) || !NULL_OR_READABLE(timeout)) {
        return __pm_result(-EFAULT);
    }
    if (timeout != NULL && !__timespec_is_valid(timeout)) {
        return __pm_result(-EINVAL);
    }
    uint64_t deadline_ns = timeout == NULL ? PM_FOREVER : __deadline_after(timeout);
    union pm_signal_wait_call call = pm_signal_wait_call(
        (struct pm_signal_wait){.signals = *signals, .deadline_ns = deadline_ns});
    int64_t result = call_until_change(ENDPOINT_PM, &call.message, &__self()->delivery.handled);
    if (result < 0) {
        return __pm_result(result);
    }
    const struct pm_signal *signal = &call.reply;
    if (info != NULL) {
        *info = __signal_info(signal);
    }
    return signal->number;
}

int sigwaitinfo(const sigset_t *signals, siginfo_t *info)
{
    return sigtimedwait(signals, info, NULL);
}

int sigwait(const sigset_t *signals, int *number)
{
    int saved_errno = errno;
    int result;
    do {
        result = sigwaitinfo(signals, NULL);
    } while (result < 0 && errno == EINTR);
    int error = result < 0 ? errno : 0;
    errno = saved_errno;
    if (error == 0) {
        *number = result;
    }
    return error;
}
