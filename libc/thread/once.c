/* pthread_once. Until it is done, the word is a lock, whose owner runs the function. */
#include "libc/thread/futex.h"
#include "libc/thread/table.h"

#define DONE UINT32_MAX

static void finish(pthread_once_t *once, unsigned value)
{
    if (__atomic_exchange_n(once, value, __ATOMIC_SEQ_CST) & WORD_CONTENDED) {
        kernel_futex_wake(once, WAKE_ALL, 0);
    }
}

static void give_up(void *once)
{
    finish(once, PTHREAD_ONCE_INIT);
}

int pthread_once(pthread_once_t *once, void (*function)(void))
{
    for (unsigned seen; (seen = __word_read(once)) != DONE;) {
        if (seen != PTHREAD_ONCE_INIT && __table_knows(seen >> 1)) {
            if (__word_swap(once, seen, seen | WORD_CONTENDED)) {
                __futex_wait(once, seen | WORD_CONTENDED, 0, NO_DEADLINE);
            }
        } else if (__word_swap(once, seen, __self()->handle << 1)) {
            pthread_cleanup_push(give_up, once);
            function();
            pthread_cleanup_pop(false);
            finish(once, DONE);
        }
    }
    return 0;
}
