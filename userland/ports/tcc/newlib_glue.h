/* What newlib's headers expect of a compiler, and tcc doesn't predefine. */
#define __ASMNAME(name) name
#define __VALIST        va_list
#define __SCHAR_MAX__   127
#define __SHRT_MAX__    32767
#define __WCHAR_MAX__   __INT_MAX__
#define __PTRDIFF_MAX__ __LONG_MAX__
#define __SIZE_MAX__    __UINTMAX_MAX__

#include_next <_newlib_version.h>
#include <newlib.h>
#include <stdarg.h>
#include <sys/syslimits.h>
