/*
 * SIGEV_THREAD. A server only sends signals, so a hidden thread waits for them, and starts a thread
 * for each. The signal is sent to that thread alone, and takes no number from the program. All of
 * these threads block every signal.
 */
#ifndef THREAD_NOTIFIER_H
#define THREAD_NOTIFIER_H

#include <signal.h>
#include <stdbool.h>

#define NOTIFIER_SIGNAL SIGRTMAX

/* Returns the hidden thread's ID, or a negated error. It lives until __notifier_end. */
pid_t __notifier_start(const struct sigevent *event, bool is_for_one_event);
void __notifier_end(pid_t notifier);

#endif
