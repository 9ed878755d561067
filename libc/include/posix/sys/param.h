/* The limits and small macros that BSD programs expect. */
#ifndef _SYS_PARAM_H
#define _SYS_PARAM_H

#include <endian.h>
#include <limits.h>
#include <signal.h>
#include <sys/syslimits.h>
#include <sys/types.h>

#define NBBY           CHAR_BIT
#define HZ             100
#define DEV_BSIZE      512
#define NOFILE         256
#define NGROUPS        NGROUPS_MAX
#define NCARGS         ARG_MAX
#define MAXPATHLEN     PATH_MAX
#define MAXSYMLINKS    SYMLOOP_MAX
#define MAXHOSTNAMELEN HOST_NAME_MAX

/* Spelt as programs that define them again most often do. */
#define MAX(a, b) (((a) > (b)) ? (a) : (b))
#define MIN(a, b) (((a) < (b)) ? (a) : (b))

#ifndef howmany
#define howmany(x, y) (((x) + ((y) - 1)) / (y))
#endif
#define roundup(number, unit) (howmany(number, unit) * (unit))
#define powerof2(number)      ((((number) - 1) & (number)) == 0)

#define setbit(bytes, index) ((bytes)[(index) / NBBY] |= 1 << (index) % NBBY)
#define clrbit(bytes, index) ((bytes)[(index) / NBBY] &= ~(1 << (index) % NBBY))
#define isset(bytes, index)  ((bytes)[(index) / NBBY] & 1 << (index) % NBBY)
#define isclr(bytes, index)  (isset(bytes, index) == 0)

#endif
