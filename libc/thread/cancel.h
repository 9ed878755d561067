/* Cancellation, as the rest of libc sees it. */
#ifndef THREAD_CANCEL_H
#define THREAD_CANCEL_H

#include "libc/thread/self.h"

/* pthread_exit, once anybody has been cancelled: a program that cancels nobody needn't link it. */
extern void (*__cancel_exit)(void *) __attribute__((noreturn));

static inline bool __cancel_is_allowed(void)
{
    return !__self()->ignores_cancel && __self()->cancel_holds == 0;
}

static inline bool __cancel_is_due(void)
{
    return __self()->is_cancelled && __cancel_is_allowed();
}

_Noreturn void __cancel_now(void);

/* A cancellation point. */
static inline void __cancel_test(void)
{
    if (__cancel_is_due()) {
        __cancel_now();
    }
}

/* The thread is not cancelled between these two. They nest. */
static inline void __cancel_hold(void)
{
    __self()->cancel_holds++;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

static inline void __cancel_release(void)
{
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    __self()->cancel_holds--;
    if (__self()->cancels_at_once) {
        __cancel_test();
    }
}

/*
 * cancellable.S: ipc_call and kernel_trap, but with no call and -ECANCELED if the thread has been
 * cancelled. The test lies in the range below, and an upcall there makes it again.
 */
int64_t __cancellable_call(endpoint_t callee, struct message *message);
int64_t __cancellable_trap(enum kernel_call call, uint64_t first, uint64_t second, uint64_t third,
                           uint64_t fourth);

struct code_range {
    uintptr_t start;
    uintptr_t end;
};

extern const struct code_range __cancellable;

#endif
