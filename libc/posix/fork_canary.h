#ifndef POSIX_FORK_CANARY_H
#define POSIX_FORK_CANARY_H

#include <stdint.h>
#include <sys/types.h>

/* Where the chain of the program's frame pointers ends. */
extern const uintptr_t *__first_frame;

/* In a child, before fork returns. */
void __canary_renew(void);

/* A fork that leaves the canary alone, since the exec that follows draws one. */
pid_t __fork_to_exec(void);

#endif
