/* Waiting for a word to change, and the simplest lock that is built on that. */
#ifndef THREAD_FUTEX_H
#define THREAD_FUTEX_H

#include "libc/thread/cancel.h"
#include <pthread.h>
#include <riffle/kernel.h>

#define WAKE_ALL UINT32_MAX

struct deadline {
    const struct timespec *time; /* NULL: never */
    clockid_t clock;
};

#define NO_DEADLINE ((struct deadline){.time = NULL})

/* Returns zero or EINVAL. The result is on kernel_clock, and holds until the clock is next set. */
int __deadline_on_kernel_clock(struct deadline deadline, uint64_t *deadline_ns);

/*
 * Sleeps while the word is as expected. Returns ETIMEDOUT, EINVAL for a bad deadline, or else zero,
 * which proves nothing. The second also returns ECANCELED if the thread should be cancelled, and
 * EINTR if the wait ended with no wake.
 */
int __futex_wait(unsigned *word, unsigned expected, uint64_t key, struct deadline deadline);
int __futex_wait_cancellably(unsigned *word, unsigned expected, uint64_t key,
                             struct deadline deadline);

/* The key for a new lock: zero unless it is PTHREAD_PROCESS_SHARED. */
uint64_t __futex_key(int sharing);

static inline bool __word_swap(unsigned *word, unsigned expected, unsigned wanted)
{
    return __atomic_compare_exchange_n(word, &expected, wanted, false, __ATOMIC_SEQ_CST,
                                       __ATOMIC_SEQ_CST);
}

static inline unsigned __word_read(const unsigned *word)
{
    return __atomic_load_n(word, __ATOMIC_SEQ_CST);
}

/* A lock's word is zero, or twice its owner's number, plus this if anybody may be waiting. */
#define WORD_CONTENDED 1U

static inline unsigned __word_owner(const unsigned *word)
{
    return __word_read(word) >> 1;
}

static inline bool __word_try(unsigned *word, unsigned owner)
{
    return __word_swap(word, 0, owner << 1);
}

/* After __word_try has failed. Returns as __futex_wait does, but zero means that it is locked. */
int __word_await(unsigned *word, unsigned owner, uint64_t key, struct deadline deadline);

static inline void __word_lock(unsigned *word, unsigned owner)
{
    if (!__word_try(word, owner)) {
        __word_await(word, owner, 0, NO_DEADLINE);
    }
}

/* The next owner may free the lock at once, so nothing reads it after the exchange. */
static inline void __word_unlock(unsigned *word, uint64_t key)
{
    if (__atomic_exchange_n(word, 0, __ATOMIC_SEQ_CST) & WORD_CONTENDED) {
        kernel_futex_wake(word, 1, key);
    }
}

/*
 * A count of the threads that are still inside a condition variable or a barrier. It may be
 * destroyed as soon as they have been woken, so that has to wait for them to leave.
 */
static inline void __users_enter(unsigned *users)
{
    __atomic_fetch_add(users, 2, __ATOMIC_SEQ_CST);
}

static inline void __users_leave(unsigned *users, uint64_t key)
{
    if (__atomic_sub_fetch(users, 2, __ATOMIC_SEQ_CST) == WORD_CONTENDED) {
        kernel_futex_wake(users, WAKE_ALL, key);
    }
}

void __users_await_none(unsigned *users, uint64_t key);

#endif
