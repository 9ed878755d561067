/*
 * Condition variables. The word counts signals. `__waiters` is at least the number of those who
 * have had none yet: one that gives up stays in it, and costs a later signal one call that wakes
 * nobody.
 */
#include "libc/thread/attributes.h"
#include "libc/thread/futex.h"
#include <limits.h>

ATTRIBUTES(pthread_condattr, .__clock = CLOCK_REALTIME);
SHARING_ATTRIBUTE(pthread_condattr);
ATTRIBUTE(pthread_condattr, clock, clockid_t, __clock,
          value == CLOCK_REALTIME || value == CLOCK_MONOTONIC ? 0 : EINVAL);

int pthread_cond_init(pthread_cond_t *condition, const pthread_condattr_t *attributes)
{
    *condition = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    if (attributes != NULL) {
        condition->__futex.__key = __futex_key(attributes->__sharing);
        condition->__is_monotonic = attributes->__clock == CLOCK_MONOTONIC;
    }
    return 0;
}

int pthread_cond_destroy(pthread_cond_t *condition)
{
    __users_await_none(&condition->__users, condition->__futex.__key);
    return 0;
}

static void wake(struct __futex *futex, uint32_t count)
{
    uint64_t key = futex->__key;

    __atomic_fetch_add(&futex->__word, 1, __ATOMIC_SEQ_CST);
    kernel_futex_wake(&futex->__word, count, key);
}

int pthread_cond_signal(pthread_cond_t *condition)
{
    struct __futex *futex = &condition->__futex;

    for (unsigned waiters; (waiters = __word_read(&futex->__waiters)) != 0;) {
        if (__word_swap(&futex->__waiters, waiters, waiters - 1)) {
            wake(futex, 1);
            break;
        }
    }
    return 0;
}

int pthread_cond_broadcast(pthread_cond_t *condition)
{
    if (__atomic_exchange_n(&condition->__futex.__waiters, 0, __ATOMIC_SEQ_CST) != 0) {
        wake(&condition->__futex, WAKE_ALL);
    }
    return 0;
}

static int wait_until(pthread_cond_t *condition, pthread_mutex_t *mutex, struct deadline deadline)
{
    struct __futex *futex = &condition->__futex;
    uint64_t key = futex->__key;
    unsigned signals = __word_read(&futex->__word); /* first, or one could be counted and missed */
    bool cancelled_at_once = __self()->cancels_at_once;

    __self()->cancels_at_once = false; /* its handlers must find the mutex locked */
    __users_enter(&condition->__users);
    __atomic_fetch_add(&futex->__waiters, __word_read(&futex->__waiters) < INT_MAX,
                       __ATOMIC_SEQ_CST);
    int refusal = pthread_mutex_unlock(mutex);
    int error = refusal != 0 ? refusal : EINTR;
    /* Any wake ends the wait, even one that was on its way to an older waiter. */
    while (error == EINTR) {
        error = __futex_wait_cancellably(&futex->__word, signals, key, deadline);
    }
    __users_leave(&condition->__users, key);

    refusal = refusal != 0 ? refusal : pthread_mutex_lock(mutex);
    __self()->cancels_at_once = cancelled_at_once;
    if (error == ECANCELED || (cancelled_at_once && __cancel_is_due())) {
        __cancel_now();
    }
    return refusal != 0 ? refusal : error;
}

int pthread_cond_wait(pthread_cond_t *condition, pthread_mutex_t *mutex)
{
    return wait_until(condition, mutex, NO_DEADLINE);
}

int pthread_cond_clockwait(pthread_cond_t *condition, pthread_mutex_t *mutex, clockid_t clock,
                           const struct timespec *time)
{
    return wait_until(condition, mutex, (struct deadline){.time = time, .clock = clock});
}

int pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                           const struct timespec *time)
{
    return pthread_cond_clockwait(
        condition, mutex, condition->__is_monotonic ? CLOCK_MONOTONIC : CLOCK_REALTIME, time);
}
