/* What Riffle adds to newlib's <time.h>. */
#ifndef _MACHINE_TIME_H
#define _MACHINE_TIME_H

#include <sys/_types.h>

#define _CLOCKS_PER_SEC_ 1000000

#if __XSI_VISIBLE || __MISC_VISIBLE
extern long timezone __asm__("_timezone");
extern int daylight __asm__("_daylight");
#endif

#if __MISC_VISIBLE
struct tm;
__time_t timegm(struct tm *);
#endif

#endif
