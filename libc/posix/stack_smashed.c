/* A program whose canary has changed dies of SIGABRT. No handler of its own gets to run. */
#include "libc/report/report.h"
#include <riffle/canary.h>
#include <signal.h>

__attribute__((used, noinline)) void __stack_chk_fail(void)
{
    sigset_t all = 0;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    (void)signal(SIGABRT, SIG_DFL);
    __report_abort("*** stack smashing detected ***: terminated", __builtin_frame_address(0));
    __abort_unreported();
}
