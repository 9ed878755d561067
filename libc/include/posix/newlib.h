/* How newlib is configured. Every header includes this one, and all of it is ABI. */
#ifndef _NEWLIB_H
#define _NEWLIB_H

#include <_newlib_version.h>

#define _WANT_IO_C99_FORMATS       1
#define _WANT_IO_LONG_LONG         1
#define _WANT_IO_LONG_DOUBLE       1
#define _WANT_IO_POS_ARGS          1
#define _HAVE_LONG_DOUBLE          1
#define _ATEXIT_DYNAMIC_ALLOC      1
#define _FVWRITE_IN_STREAMIO       1
#define _FSEEK_OPTIMIZATION        1
#define _WIDE_ORIENT               1
#define _UNBUF_STREAM_OPT          1
#define _MB_LEN_MAX                1
#define __LINUX_ERRNO_EXTENSIONS__ 1

#define _READ_WRITE_RETURN_TYPE  _ssize_t
#define _READ_WRITE_BUFSIZE_TYPE size_t
#define __BUFSIZ__               8192
#define __FILENAME_MAX__         4096
#define FD_SETSIZE               1024

/* Each thread has its own `errno`, and the rest of a `struct _reent`. */
#define __DYNAMIC_REENT__

#include <sys/_options.h>

#endif
