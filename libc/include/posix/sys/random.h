/* Bytes from the kernel's generator. It is seeded before any program runs, so nothing waits. */
#ifndef _SYS_RANDOM_H
#define _SYS_RANDOM_H

#include <sys/types.h>

#define GRND_NONBLOCK 1
#define GRND_RANDOM   2

ssize_t getrandom(void *, size_t, unsigned);
int getentropy(void *, size_t);

#endif
