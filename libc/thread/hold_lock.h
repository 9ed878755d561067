#ifndef THREAD_HOLD_LOCK_H
#define THREAD_HOLD_LOCK_H

#include <sys/lock.h>

/* Holds one of <sys/lock.h>'s locks to the end of the block. */
#define HOLD_LOCK(lock)                                                                            \
    __attribute__((cleanup(__lock_let_go), unused)) struct __lock *const held = __lock_hold(lock)

static inline struct __lock *__lock_hold(struct __lock *lock)
{
    __lock_acquire(*lock);
    return lock;
}

static inline void __lock_let_go(struct __lock *const *lock)
{
    __lock_release(**lock);
}

#endif
