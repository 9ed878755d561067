/* The types that a header of musl's has asked for with __NEED_. Each such header includes this. */
#include <sys/_locale.h>
#include <sys/_types.h>

#ifdef __NEED_wchar_t
#define __need_wchar_t
#include <stddef.h>
#endif

#ifdef __NEED_va_list
#include <stdarg.h>
#endif

#ifdef __NEED_FILE
#include <stdio.h>
#endif

#if defined(__NEED_ssize_t) && !defined(_SSIZE_T_DECLARED)
#define _SSIZE_T_DECLARED
typedef _ssize_t ssize_t;
#endif

#if defined(__NEED_mbstate_t) && !defined(_MBSTATE_T)
#define _MBSTATE_T
typedef _mbstate_t mbstate_t;
#endif

#if defined(__NEED_wctype_t) && !defined(_WCTYPE_T)
#define _WCTYPE_T
typedef unsigned long wctype_t;
#endif

#if defined(__NEED_regoff_t) && !defined(_REGOFF_T)
#define _REGOFF_T
typedef long regoff_t;
#endif

#if defined(__NEED_float_t) && !defined(_FLOAT_T)
#define _FLOAT_T
typedef float float_t;
typedef double double_t;
#endif
