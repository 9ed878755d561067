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

/* The options of POSIX that Riffle has. */
#define _POSIX_VERSION               200809L
#define _POSIX2_VERSION              200809L
#define _POSIX_CHOWN_RESTRICTED      1
#define _POSIX_CLOCK_SELECTION       200809L
#define _POSIX_CPUTIME               200809L
#define _POSIX_FSYNC                 200809L
#define _POSIX_JOB_CONTROL           1
#define _POSIX_MAPPED_FILES          200809L
#define _POSIX_MEMORY_PROTECTION     200809L
#define _POSIX_MONOTONIC_CLOCK       200809L
#define _POSIX_NO_TRUNC              1
#define _POSIX_REALTIME_SIGNALS      200809L
#define _POSIX_REGEXP                1
#define _POSIX_SAVED_IDS             1
#define _POSIX_SHELL                 1
#define _POSIX_SPAWN                 200809L
#define _POSIX_THREAD_SAFE_FUNCTIONS 200809L
#define _POSIX_TIMERS                200809L
#define _POSIX_VDISABLE              0

#endif
