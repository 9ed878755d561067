#ifndef POSIX_FORK_CANARY_H
#define POSIX_FORK_CANARY_H

#include <stdint.h>

/* Above the first frame of the program's stack. */
extern const uintptr_t *__stack_end;

/* In a child, before fork returns. */
void __canary_renew(void);

#endif
