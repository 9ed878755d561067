/*
 * musl's mathematics raises floating-point exceptions, and leaves errno alone. So each function
 * that can fail is built as __quiet_NAME, and libc/maths wraps it. musl's own calls go to the quiet
 * one.
 */
#ifndef MUSL_QUIET_MATHS_H
#define MUSL_QUIET_MATHS_H

#include <math.h>

#ifdef WRAPS_QUIET_MATHS
#define QUIET(name) extern __typeof(name) __quiet_##name
#else
/* NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is being declared */
#define QUIET(name) extern __typeof(name) name __asm__("__quiet_" #name)
#endif

/* clang-format off */
#define QUIET_TWO(name)   QUIET(name); QUIET(name##f)
#define QUIET_THREE(name) QUIET_TWO(name); QUIET(name##l)

QUIET_THREE(acos); QUIET_THREE(asin); QUIET_THREE(atan2);
QUIET_THREE(cos); QUIET_THREE(sin); QUIET_THREE(tan); QUIET_THREE(sincos);
QUIET_THREE(acosh); QUIET_THREE(atanh); QUIET_THREE(cosh); QUIET_THREE(sinh);
QUIET_THREE(exp); QUIET_THREE(exp2); QUIET_THREE(expm1);
QUIET_THREE(log); QUIET_THREE(log2); QUIET_THREE(log10); QUIET_THREE(log1p);
QUIET_THREE(pow); QUIET_THREE(sqrt); QUIET_THREE(hypot);
QUIET_THREE(fmod); QUIET_THREE(remainder); QUIET_THREE(fdim);
QUIET_THREE(ilogb); QUIET_THREE(ldexp); QUIET_THREE(scalbn); QUIET_THREE(scalbln);
QUIET_THREE(nextafter); QUIET_THREE(nexttoward);
QUIET_THREE(erfc); QUIET_THREE(tgamma); QUIET(lgammal);
QUIET_TWO(j1); QUIET_TWO(jn); QUIET_TWO(y0); QUIET_TWO(y1); QUIET_TWO(yn); QUIET_TWO(scalb);
/* clang-format on */

#endif
