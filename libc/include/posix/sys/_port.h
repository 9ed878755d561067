/* How newlib is configured, beyond its own <newlib.h>. Every header includes this, and it is ABI.
 */
#ifndef _SYS__PORT_H
#define _SYS__PORT_H

#define __LINUX_ERRNO_EXTENSIONS__ 1
#define __TM_GMTOFF                tm_gmtoff
#define __TM_ZONE                  tm_zone

#define _READ_WRITE_RETURN_TYPE  _ssize_t
#define _READ_WRITE_BUFSIZE_TYPE size_t
#define __BUFSIZ__               8192
#define __FILENAME_MAX__         4096
#define __L_tmpnam__             20
#define FD_SETSIZE               1024

/* Each thread has its own `errno`, and the rest of a `struct _reent`. */
#define __DYNAMIC_REENT__

/* In every locale, a wide character is its number in Unicode. */
#ifndef __STDC_ISO_10646__
#define __STDC_ISO_10646__ 201906L
#endif

#include <sys/_options.h>

#endif
