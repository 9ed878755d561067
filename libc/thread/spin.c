/* Spin locks. With one CPU the holder can't run while another spins, so that one yields. */
#include "libc/thread/futex.h"
#include <errno.h>

int pthread_spin_init(pthread_spinlock_t *lock, int)
{
    *lock = 0;
    return 0;
}

int pthread_spin_destroy(pthread_spinlock_t *lock)
{
    return __word_read(lock) != 0 ? EBUSY : 0;
}

int pthread_spin_trylock(pthread_spinlock_t *lock)
{
    return __word_swap(lock, 0, 1) ? 0 : EBUSY;
}

int pthread_spin_lock(pthread_spinlock_t *lock)
{
    while (!__word_swap(lock, 0, 1)) {
        kernel_yield();
    }
    return 0;
}

int pthread_spin_unlock(pthread_spinlock_t *lock)
{
    __atomic_store_n(lock, 0, __ATOMIC_RELEASE);
    return 0;
}
