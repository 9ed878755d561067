/*
 * A forked child gets a canary of its own, or a forking server's could be guessed a byte at a time,
 * one child a guess. The functions that are running will still check theirs, so each copy on the
 * stack is replaced. Seven random bytes are taken for nothing else.
 */
#include "libc/posix/fork_canary.h"

#include "libc/posix/signal_delivery.h"

#include <riffle/canary.h>

const uintptr_t *__stack_end;

__attribute__((no_stack_protector, noinline)) void __canary_renew(void)
{
    uintptr_t *word = __builtin_frame_address(0);
    uintptr_t old = __stack_chk_guard;

    /* With a second stack there may be frames that this would miss. */
    if (__signal_delivery.has_had_alternate_stack || (uintptr_t)word < STACK_START ||
        word >= __stack_end) {
        return;
    }
    sigset_t mask = SIGNAL_STATE->blocked;
    __signal_set_mask(~(sigset_t)0);
    __canary_draw();
    for (; word < __stack_end; word++) {
        if (*word == old) {
            *word = __stack_chk_guard;
        }
    }
    __signal_set_mask(mask);
}
