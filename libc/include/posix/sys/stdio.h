/* What Riffle adds to newlib's <stdio.h>. */
#ifndef _SYS_STDIO_H
#define _SYS_STDIO_H

#include <sys/lock.h>
#include <sys/reent.h>

#define _flockfile(stream)   __lock_acquire_recursive((stream)->_lock)
#define _funlockfile(stream) __lock_release_recursive((stream)->_lock)

/* The answer never changes for a thread, so a call whose result goes unused can be dropped. */
struct _reent *__getreent(void) __attribute__((__const__));

int __flush_streams(void);

#if __POSIX_VISIBLE >= 200809
_ssize_t getdelim(char **__restrict, size_t *__restrict, int, __FILE *__restrict);
_ssize_t getline(char **__restrict, size_t *__restrict, __FILE *__restrict);
#endif

#if __POSIX_VISIBLE >= 202405
int asprintf(char **__restrict, const char *__restrict, ...) __printflike(2, 3);
int vasprintf(char **__restrict, const char *__restrict, __gnuc_va_list) __printflike(2, 0);
#endif

#endif
