/* What POSIX.1-2024 and C23 added to <string.h>, which newlib shows only as extensions. */
#ifndef _SYS_STRING_H
#define _SYS_STRING_H

#include <sys/_types.h>
#include <sys/cdefs.h>

__BEGIN_DECLS

#if __POSIX_VISIBLE >= 202405
void *memmem(const void *, size_t, const void *, size_t);
size_t strlcat(char *, const char *, size_t);
size_t strlcpy(char *, const char *, size_t);
#endif

#if __ISO_C_VISIBLE > 2011
void *memccpy(void *__restrict, const void *__restrict, int, size_t);
char *strdup(const char *);
char *strndup(const char *, size_t);
#endif

__END_DECLS

#endif
