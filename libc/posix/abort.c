/* abort ends the process with SIGABRT, unless a handler jumps away: newlib's gives up too soon. */
#include "libc/posix/signal_delivery.h"
#include "libc/report/report.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

bool __abort_is_caught(void)
{
    return (SIGNAL_STATE->caught & PM_SIGNAL_BIT(SIGABRT)) != 0;
}

static void raise_unblocked(void)
{
    __signal_set_mask(SIGNAL_MASK & ~PM_SIGNAL_BIT(SIGABRT));
    (void)raise(SIGABRT);
}

static _Noreturn void die(void)
{
    (void)signal(SIGABRT, SIG_DFL);
    raise_unblocked();
    _exit(EXIT_FAILURE);
}

void __abort_unreported(void)
{
    raise_unblocked();
    die();
}

__attribute__((noinline)) void abort(void)
{
    if (__abort_is_caught()) {
        raise_unblocked();
    }
    __report_abort("abort: the program called abort", __builtin_frame_address(0));
    die();
}

void __abort_at_once(const char *diagnosis, const void *frame)
{
    sigset_t all = 0;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    (void)signal(SIGABRT, SIG_DFL);
    __report_abort(diagnosis, frame);
    __abort_unreported();
}
