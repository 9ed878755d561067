/* A program whose canary has changed dies of SIGABRT. No handler of its own gets to run. */
#include "libc/thread/cancel.h"
#include <riffle/canary.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

__attribute__((used)) void __stack_chk_fail(void)
{
    static const char message[] = "*** stack smashing detected ***: terminated\n";
    sigset_t all = 0;
    __cancel_hold();
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    (void)write(STDERR_FILENO, message, sizeof message - 1);
    (void)signal(SIGABRT, SIG_DFL);
    abort();
}
