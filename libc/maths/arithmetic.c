/* Remainders, and the functions that take a number apart or step it. */
#include "errors.h"

#include <limits.h>

THREE_PRECISIONS(BINARY, fmod, NEVER)
THREE_PRECISIONS(BINARY, remainder, NEVER)
THREE_PRECISIONS(BINARY, fdim, NEVER)
TWO_PRECISIONS(BINARY, scalb, x != 0)

double drem(double, double) __attribute__((alias("remainder")));
float dremf(float, float) __attribute__((alias("remainderf")));

/* NOLINTBEGIN(bugprone-macro-parentheses): some arguments are types */
#define SCALE(type, name, exponent_type)                                                           \
    type name(type x, exponent_type exponent)                                                      \
    {                                                                                              \
        type result = __quiet_##name(x, exponent);                                                 \
        REPORT(result, x, x, x != 0);                                                              \
        return result;                                                                             \
    }

#define EXPONENT(type, name, unused)                                                               \
    int name(type x)                                                                               \
    {                                                                                              \
        int result = __quiet_##name(x);                                                            \
        if (result == INT_MIN || result == INT_MAX) {                                              \
            errno = EDOM;                                                                          \
        }                                                                                          \
        return result;                                                                             \
    }

/* A step out of the normal numbers is a range error, but the first step from zero is none. */
#define STEP(type, name, direction_type)                                                           \
    type name(type x, direction_type y)                                                            \
    {                                                                                              \
        type result = __quiet_##name(x, y);                                                        \
        if (!__builtin_isnormal(result) && __builtin_islessgreater(x, y) && x != 0) {              \
            errno = ERANGE;                                                                        \
        }                                                                                          \
        return result;                                                                             \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

THREE_PRECISIONS(SCALE, ldexp, int)
THREE_PRECISIONS(SCALE, scalbn, int)
THREE_PRECISIONS(SCALE, scalbln, long)
THREE_PRECISIONS(EXPONENT, ilogb, NEVER)
THREE_PRECISIONS(STEP, nexttoward, long double)
STEP(double, nextafter, double)
STEP(float, nextafterf, float)
STEP(long double, nextafterl, long double)
