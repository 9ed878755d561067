/* Powers, roots and logarithms. */
#include "errors.h"

THREE_PRECISIONS(UNARY, exp, true)
THREE_PRECISIONS(UNARY, exp2, true)
THREE_PRECISIONS(UNARY, expm1, NEVER)
THREE_PRECISIONS(UNARY, log, NEVER)
THREE_PRECISIONS(UNARY, log2, NEVER)
THREE_PRECISIONS(UNARY, log10, NEVER)
THREE_PRECISIONS(UNARY, log1p, NEVER)
THREE_PRECISIONS(UNARY, sqrt, NEVER)
THREE_PRECISIONS(BINARY, pow, x != 0)
THREE_PRECISIONS(BINARY, hypot, NEVER)

/* NOLINTBEGIN(bugprone-macro-parentheses): `type` is a type */
/* musl's own is off by three units in the last place, and its `pow` by less than one. */
#define POWER_OF_TEN(type, name, power)                                                            \
    type name(type x)                                                                              \
    {                                                                                              \
        type result = __quiet_##power(10, x);                                                      \
        REPORT(result, x, x, true);                                                                \
        return result;                                                                             \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

POWER_OF_TEN(float, exp10f, powf)
POWER_OF_TEN(double, exp10, pow)
POWER_OF_TEN(long double, exp10l, powl)

double pow10(double) __attribute__((alias("exp10")));
float pow10f(float) __attribute__((alias("exp10f")));
long double pow10l(long double) __attribute__((alias("exp10l")));
