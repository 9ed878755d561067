/* abort ends the process with SIGABRT, unless a handler jumps away: newlib's gives up too soon. */
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

void abort(void)
{
    sigset_t only_abort = 0;
    sigaddset(&only_abort, SIGABRT);
    sigprocmask(SIG_UNBLOCK, &only_abort, NULL);
    (void)raise(SIGABRT);

    (void)signal(SIGABRT, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &only_abort, NULL);
    (void)raise(SIGABRT);
    _exit(EXIT_FAILURE);
}
