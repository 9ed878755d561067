/* What Riffle adds to newlib's <time.h>. */
#ifndef _MACHINE_TIME_H
#define _MACHINE_TIME_H

#include <sys/_types.h>
#include <sys/cdefs.h>

__BEGIN_DECLS

#define _CLOCKS_PER_SEC_ 1000000

struct timespec;
struct tm;

#if __POSIX_VISIBLE
extern char *tzname[2];
#define tzname tzname
#endif

#if __XSI_VISIBLE || __MISC_VISIBLE
extern long timezone;
extern int daylight;
#endif

#if __ISO_C_VISIBLE >= 2011 || __POSIX_VISIBLE >= 202405
#define TIME_UTC 1

int timespec_get(struct timespec *, int);
#endif

#if __ISO_C_VISIBLE > 2011 || __MISC_VISIBLE
__time_t timegm(struct tm *);
int timespec_getres(struct timespec *, int);
#endif

__END_DECLS

#endif
