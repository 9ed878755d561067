/*
 * Read-write locks. The word is twice the number of readers, or WRITTEN, plus WORD_CONTENDED. As in
 * glibc, a reader never waits for a writer who is only waiting, so a thread may read-lock twice.
 */
#include "libc/thread/attributes.h"
#include "libc/thread/futex.h"
#include "libc/thread/scheduling.h"

#define READER  2U
#define WRITTEN (~WORD_CONTENDED)

ATTRIBUTES(pthread_rwlockattr, .__sharing = PTHREAD_PROCESS_PRIVATE);
SHARING_ATTRIBUTE(pthread_rwlockattr);

int pthread_rwlock_init(pthread_rwlock_t *lock, const pthread_rwlockattr_t *attributes)
{
    *lock = (pthread_rwlock_t)PTHREAD_RWLOCK_INITIALIZER;
    lock->__futex.__key = attributes != NULL ? __futex_key(attributes->__sharing) : 0;
    return 0;
}

int pthread_rwlock_destroy(pthread_rwlock_t *)
{
    return 0;
}

static unsigned own_name(const pthread_rwlock_t *lock)
{
    return lock->__futex.__key != 0 ? __thread_owner_token() : __self()->handle;
}

/* An unlock wakes only one. If that is a reader, the next may be one too. */
static void note_taken(pthread_rwlock_t *lock, bool writes, bool has_waited)
{
    if (writes) {
        lock->__writer = own_name(lock);
    } else if (has_waited) {
        kernel_futex_wake(&lock->__futex.__word, WAKE_ALL, lock->__futex.__key);
    }
}

/* With no deadline at all, it doesn't wait. */
static int take(pthread_rwlock_t *lock, bool writes, const struct deadline *deadline)
{
    unsigned *word = &lock->__futex.__word;
    unsigned mark = 0;
    int error = 0;

    for (;;) {
        unsigned seen = __word_read(word);
        unsigned holders = seen & ~WORD_CONTENDED;
        if (writes ? holders == 0 : holders != WRITTEN) {
            if (holders == WRITTEN - READER) {
                return EAGAIN;
            }
            if (__word_swap(word, seen, (seen + (writes ? WRITTEN : READER)) | mark)) {
                note_taken(lock, writes, mark != 0);
                return 0;
            }
        } else if (deadline == NULL) {
            return EBUSY;
        } else if (holders == WRITTEN && lock->__writer == own_name(lock)) {
            return EDEADLK;
        } else if (__word_swap(word, seen, seen | WORD_CONTENDED)) {
            if (error != 0) {
                return error;
            }
            error = __futex_wait(word, seen | WORD_CONTENDED, lock->__futex.__key, *deadline);
            mark = WORD_CONTENDED;
        }
    }
}

int pthread_rwlock_unlock(pthread_rwlock_t *lock)
{
    unsigned *word = &lock->__futex.__word;
    uint64_t key = lock->__futex.__key;

    for (;;) {
        unsigned seen = __word_read(word);
        unsigned holders = seen & ~WORD_CONTENDED;
        if (holders == 0 || (holders == WRITTEN && lock->__writer != own_name(lock))) {
            return EPERM;
        }
        if (holders == WRITTEN) {
            lock->__writer = 0;
            __word_unlock(word, key);
            return 0;
        }
        if (__word_swap(word, seen, holders == READER ? 0 : seen - READER)) {
            if (seen == (READER | WORD_CONTENDED)) {
                kernel_futex_wake(word, 1, key);
            }
            return 0;
        }
    }
}

int pthread_rwlock_rdlock(pthread_rwlock_t *lock)
{
    return take(lock, false, &NO_DEADLINE);
}

int pthread_rwlock_tryrdlock(pthread_rwlock_t *lock)
{
    return take(lock, false, NULL);
}

int pthread_rwlock_clockrdlock(pthread_rwlock_t *lock, clockid_t clock, const struct timespec *time)
{
    return take(lock, false, &(struct deadline){.time = time, .clock = clock});
}

int pthread_rwlock_timedrdlock(pthread_rwlock_t *lock, const struct timespec *time)
{
    return pthread_rwlock_clockrdlock(lock, CLOCK_REALTIME, time);
}

int pthread_rwlock_wrlock(pthread_rwlock_t *lock)
{
    return take(lock, true, &NO_DEADLINE);
}

int pthread_rwlock_trywrlock(pthread_rwlock_t *lock)
{
    return take(lock, true, NULL);
}

int pthread_rwlock_clockwrlock(pthread_rwlock_t *lock, clockid_t clock, const struct timespec *time)
{
    return take(lock, true, &(struct deadline){.time = time, .clock = clock});
}

int pthread_rwlock_timedwrlock(pthread_rwlock_t *lock, const struct timespec *time)
{
    return pthread_rwlock_clockwrlock(lock, CLOCK_REALTIME, time);
}
