/*
 * Semaphores. The value and the count of waiters change as one word of 64 bits, since a waiter may
 * free the semaphore as soon as it has been posted.
 */
#include "libc/posix/program.h"
#include "libc/thread/futex.h"
#include <limits.h>
#include <semaphore.h>

#define WAITER (1UL << 32)

typedef uint64_t __attribute__((may_alias)) both_t;

static both_t *both(sem_t *semaphore)
{
    return (both_t *)&semaphore->__futex.__word;
}

int sem_init(sem_t *semaphore, int is_shared, unsigned value)
{
    if (value > SEM_VALUE_MAX) {
        return __pm_result(-EINVAL);
    }
    semaphore->__futex = (struct __futex){.__key = __futex_key(is_shared != 0), .__word = value};
    return 0;
}

int sem_destroy(sem_t *)
{
    return 0;
}

int sem_getvalue(sem_t *semaphore, int *value)
{
    *value = (int)__word_read(&semaphore->__futex.__word);
    return 0;
}

int sem_post(sem_t *semaphore)
{
    uint64_t key = semaphore->__futex.__key;
    uint64_t seen = __atomic_load_n(both(semaphore), __ATOMIC_SEQ_CST);

    do {
        if ((unsigned)seen == SEM_VALUE_MAX) {
            return __pm_result(-EOVERFLOW);
        }
    } while (!__atomic_compare_exchange_n(both(semaphore), &seen, seen + 1, false, __ATOMIC_SEQ_CST,
                                          __ATOMIC_SEQ_CST));
    if (seen >= WAITER) {
        kernel_futex_wake(&semaphore->__futex.__word, 1, key);
    }
    return 0;
}

/* Takes one from the value, and `more` from the count of waiters with it. */
static bool take(sem_t *semaphore, uint64_t more)
{
    uint64_t seen = __atomic_load_n(both(semaphore), __ATOMIC_SEQ_CST);

    while ((unsigned)seen != 0) {
        if (__atomic_compare_exchange_n(both(semaphore), &seen, seen - 1 - more, false,
                                        __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)) {
            return true;
        }
    }
    return false;
}

int sem_trywait(sem_t *semaphore)
{
    return take(semaphore, 0) ? 0 : __pm_result(-EAGAIN);
}

static int wait_until(sem_t *semaphore, struct deadline deadline)
{
    __cancel_test();
    if (take(semaphore, 0)) {
        return 0;
    }
    uint32_t handlers = __self()->delivery.interrupted;
    int error = 0;
    __atomic_fetch_add(both(semaphore), WAITER, __ATOMIC_SEQ_CST);
    while (error == 0) {
        error = __futex_wait_cancellably(&semaphore->__futex.__word, 0, semaphore->__futex.__key,
                                         deadline);
        if (error != ECANCELED && take(semaphore, WAITER)) {
            return 0;
        }
        if (error == 0 || error == EINTR) {
            error = __self()->delivery.interrupted != handlers ? EINTR : 0;
        }
    }
    __atomic_fetch_sub(both(semaphore), WAITER, __ATOMIC_SEQ_CST);
    if (error == ECANCELED) {
        __cancel_now();
    }
    return __pm_result(-error);
}

int sem_wait(sem_t *semaphore)
{
    return wait_until(semaphore, NO_DEADLINE);
}

int sem_clockwait(sem_t *semaphore, clockid_t clock, const struct timespec *time)
{
    return wait_until(semaphore, (struct deadline){.time = time, .clock = clock});
}

int sem_timedwait(sem_t *semaphore, const struct timespec *time)
{
    return sem_clockwait(semaphore, CLOCK_REALTIME, time);
}
