#ifndef POSIX_FORK_CANARY_H
#define POSIX_FORK_CANARY_H

#include <sys/types.h>

/* In a child, before fork returns. */
void __canary_renew(void);

/* A fork that leaves the canary alone, since the exec that follows draws one. */
pid_t __fork_to_exec(void);

#endif
