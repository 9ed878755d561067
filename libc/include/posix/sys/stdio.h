/* What Riffle adds to newlib's <stdio.h>. */
#ifndef _SYS_STDIO_H
#define _SYS_STDIO_H

#include <sys/lock.h>
#include <sys/reent.h>

/* A process has one thread, so a stream needs no lock. */
#define _flockfile(stream)   ((void)0)
#define _funlockfile(stream) ((void)0)

#if __POSIX_VISIBLE >= 200809
_ssize_t getdelim(char **__restrict, size_t *__restrict, int, __FILE *__restrict);
_ssize_t getline(char **__restrict, size_t *__restrict, __FILE *__restrict);
#endif

#endif
