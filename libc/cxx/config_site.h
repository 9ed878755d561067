/* How libc++ is configured. Each of its headers includes this, as <__config_site>. */
#ifndef _LIBCPP___CONFIG_SITE
#define _LIBCPP___CONFIG_SITE

/* Some of libc++'s types depend on this, and must not depend on what was included first. */
#include <_newlib_version.h>

#define _LIBCPP_ABI_VERSION   1
#define _LIBCPP_ABI_NAMESPACE __1
#define _LIBCPP_HAS_NO_VENDOR_AVAILABILITY_ANNOTATIONS
#define _LIBCPP_HAS_NO_STD_MODULES
#define _LIBCPP_HAS_NO_TIME_ZONE_DATABASE
#define _LIBCPP_HARDENING_MODE_DEFAULT _LIBCPP_HARDENING_MODE_NONE

#define _LIBCPP_HAS_THREAD_API_PTHREAD
#define _LIBCPP_HAS_COND_CLOCKWAIT
#define _LIBCPP_PSTL_BACKEND_STD_THREAD

/* In newlib's table of character classes a tab is not blank, and the mask of blanks is negative. */
#define _LIBCPP_PROVIDES_DEFAULT_RUNE_TABLE

#endif
