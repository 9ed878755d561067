/*
 * Calls that a server may hold, and answers with -EINTR when the kernel cancels them. A call is
 * cancelled when its process stops, too, and is then made again: so a request states a deadline,
 * never a duration. Each function returns the server's result, and leaves errno alone. Each is
 * a cancellation point.
 */
#ifndef POSIX_INTERRUPTIBLE_H
#define POSIX_INTERRUPTIBLE_H

#include <riffle/ipc.h>
#include <signal.h>

/* For read, write, open and wait: -EINTR only if a handler without SA_RESTART ran. */
int64_t __call_restartable(endpoint_t server, struct message *message);

/* For a join: never -EINTR. */
int64_t __call_despite_signals(endpoint_t server, struct message *message);

/*
 * For poll, select and pause: -EINTR if any handler ran. The reply may be dropped for that, so the
 * call must consume nothing. `mask`, unless NULL, is the signal mask for just as long as the call
 * lasts, and no signal can slip in between the two.
 */
int64_t __call_until_signal(endpoint_t server, struct message *message, const sigset_t *mask);

#define BACKGROUND_RETRY   0
#define BACKGROUND_IGNORED 1

/*
 * For a process that its terminal refused because it is in the background: sends SIGTTIN or SIGTTOU
 * to its group. Returns BACKGROUND_RETRY once it runs again, BACKGROUND_IGNORED if it blocks or
 * ignores the signal, -EIO if its group is orphaned, or -EINTR.
 */
int __signal_background(int signal);

#endif
