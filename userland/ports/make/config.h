/* What GNU make's configure script would find, were there already a C library to link against. */
#define _GNU_SOURCE 1

#define PACKAGE             "make"
#define VERSION             "4.3"
#define MAKE_HOST           "x86_64-riffle"
#define INCLUDEDIR          "/usr/include"
#define LIBDIR              "/usr/lib"
#define LOCALEDIR           "/usr/share/locale"
#define SCCS_GET            "get"
#define PATH_SEPARATOR_CHAR ':'

#define FILE_TIMESTAMP_HI_RES 1
#define MAKE_JOBSERVER        1
#define MAKE_SYMLINKS         1
#define RETSIGTYPE            void
#define STDC_HEADERS          1
#define ST_MTIM_NSEC          st_mtim.tv_nsec
#define TIME_WITH_SYS_TIME    1

/* Riffle keeps no load average. With errno at zero, make says so. Linux gets this file too. */
#define HAVE_GETLOADAVG 1
#ifdef __riffle__
#define getloadavg(loads, count) (errno = 0, -1)
#endif

#define HAVE_ALLOCA_H             1
#define HAVE_ATEXIT               1
#define HAVE_CLOCK_GETTIME        1
#define HAVE_DIRENT_H             1
#define HAVE_DUP2                 1
#define HAVE_FCNTL_H              1
#define HAVE_FDOPEN               1
#define HAVE_GETCWD               1
#define HAVE_GETRLIMIT            1
#define HAVE_GETTIMEOFDAY         1
#define HAVE_INTTYPES_H           1
#define HAVE_ISATTY               1
#define HAVE_LIMITS_H             1
#define HAVE_LOCALE_H             1
#define HAVE_LSTAT                1
#define HAVE_MEMRCHR              1
#define HAVE_MKSTEMP              1
#define HAVE_PSELECT              1
#define HAVE_READLINK             1
#define HAVE_REALPATH             1
#define HAVE_SA_RESTART           1
#define HAVE_SETEGID              1
#define HAVE_SETEUID              1
#define HAVE_SETREGID             1
#define HAVE_SETREUID             1
#define HAVE_SETRLIMIT            1
#define HAVE_SETVBUF              1
#define HAVE_SIGACTION            1
#define HAVE_STDINT_H             1
#define HAVE_STDLIB_H             1
#define HAVE_STRCASECMP           1
#define HAVE_STRDUP               1
#define HAVE_STRINGS_H            1
#define HAVE_STRING_H             1
#define HAVE_STRNCASECMP          1
#define HAVE_STRNDUP              1
#define HAVE_STRSIGNAL            1
#define HAVE_STRUCT_DIRENT_D_TYPE 1
#define HAVE_SYS_PARAM_H          1
#define HAVE_SYS_RESOURCE_H       1
#define HAVE_SYS_SELECT_H         1
#define HAVE_SYS_STAT_H           1
#define HAVE_SYS_TIME_H           1
#define HAVE_SYS_WAIT_H           1
#define HAVE_TTYNAME              1
#define HAVE_UMASK                1
#define HAVE_UNISTD_H             1
#define HAVE_WAITPID              1
