/* Barriers. The word counts the rounds that are complete. */
#include "libc/thread/attributes.h"
#include "libc/thread/futex.h"

ATTRIBUTES(pthread_barrierattr, .__sharing = PTHREAD_PROCESS_PRIVATE);
SHARING_ATTRIBUTE(pthread_barrierattr);

int pthread_barrier_init(pthread_barrier_t *barrier, const pthread_barrierattr_t *attributes,
                         unsigned count)
{
    if (count == 0) {
        return EINVAL;
    }
    *barrier = (pthread_barrier_t){.__futex.__key =
                                       attributes != NULL ? __futex_key(attributes->__sharing) : 0,
                                   .__count = count};
    return 0;
}

int pthread_barrier_destroy(pthread_barrier_t *barrier)
{
    if (barrier->__count != 0 &&
        __atomic_load_n(&barrier->__arrivals, __ATOMIC_SEQ_CST) % barrier->__count != 0) {
        return EBUSY;
    }
    __users_await_none(&barrier->__users, barrier->__futex.__key);
    return 0;
}

int pthread_barrier_wait(pthread_barrier_t *barrier)
{
    unsigned *rounds = &barrier->__futex.__word;
    uint64_t key = barrier->__futex.__key;

    if (barrier->__count == 0) {
        return EINVAL; /* never initialized */
    }
    __users_enter(&barrier->__users);
    uint64_t arrival = __atomic_fetch_add(&barrier->__arrivals, 1, __ATOMIC_SEQ_CST);
    unsigned round = (unsigned)(arrival / barrier->__count);
    bool is_last = (arrival + 1) % barrier->__count == 0;
    if (is_last) {
        __atomic_fetch_add(rounds, 1, __ATOMIC_SEQ_CST);
        kernel_futex_wake(rounds, WAKE_ALL, key);
    }
    for (unsigned seen; !is_last && (int)((seen = __word_read(rounds)) - round) <= 0;) {
        __futex_wait(rounds, seen, key, NO_DEADLINE);
    }
    __users_leave(&barrier->__users, key);
    return is_last ? PTHREAD_BARRIER_SERIAL_THREAD : 0;
}
