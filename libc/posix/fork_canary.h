#ifndef POSIX_FORK_CANARY_H
#define POSIX_FORK_CANARY_H

#include <sys/lock.h>
#include <sys/types.h>

/* Keeps other threads from forking. It is held only with all signals blocked. */
extern struct __lock __fork_lock;

/* In a child, before fork returns. */
void __canary_renew(void);

/* A fork that leaves the canary alone, since the exec that follows draws one. */
pid_t __fork_to_exec(void);

#endif
