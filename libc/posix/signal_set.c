/* Sets of signals. Signal N is bit N - 1, as in pm's protocol. */
#include "interfaces/protocols/pm.h"

#include <errno.h>
#include <signal.h>
#include <stdbool.h>

static bool check_signal(int signal)
{
    if (signal <= 0 || signal >= NSIG) {
        errno = EINVAL;
        return false;
    }
    return true;
}

int sigemptyset(sigset_t *set)
{
    *set = 0;
    return 0;
}

int sigfillset(sigset_t *set)
{
    *set = ~(sigset_t)0;
    return 0;
}

int sigaddset(sigset_t *set, int signal)
{
    if (!check_signal(signal)) {
        return -1;
    }
    *set |= PM_SIGNAL_BIT(signal);
    return 0;
}

int sigdelset(sigset_t *set, int signal)
{
    if (!check_signal(signal)) {
        return -1;
    }
    *set &= ~PM_SIGNAL_BIT(signal);
    return 0;
}

int sigismember(const sigset_t *set, int signal)
{
    return check_signal(signal) ? (*set & PM_SIGNAL_BIT(signal)) != 0 : -1;
}
