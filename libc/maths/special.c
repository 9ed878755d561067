/* The error, gamma and Bessel functions. */
#include "errors.h"

int signgam;

long double __lgammal_r(long double x, int *sign);

FROM_WIDER(erfc, true)
FROM_WIDER(tgamma, true)
TWO_PRECISIONS(UNARY, j1, x != 0)
TWO_PRECISIONS(UNARY, y0, NEVER)
TWO_PRECISIONS(UNARY, y1, NEVER)

/* NOLINTBEGIN(bugprone-macro-parentheses): `type` is a type */
#define OF_ORDER(type, name, zero_is_underflow)                                                    \
    type name(int order, type x)                                                                   \
    {                                                                                              \
        type result = __quiet_##name(order, x);                                                    \
        REPORT(result, x, x, zero_is_underflow);                                                   \
        return result;                                                                             \
    }

#define LOGARITHM_OF_GAMMA(type, name, zero_is_underflow)                                          \
    type name##_r(type x, int *sign)                                                               \
    {                                                                                              \
        type result = (type)__lgammal_r(x, sign);                                                  \
        REPORT(result, x, x, zero_is_underflow);                                                   \
        return result;                                                                             \
    }                                                                                              \
    type name(type x)                                                                              \
    {                                                                                              \
        return name##_r(x, &signgam);                                                              \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

TWO_PRECISIONS(OF_ORDER, jn, x != 0)
TWO_PRECISIONS(OF_ORDER, yn, NEVER)
THREE_PRECISIONS(LOGARITHM_OF_GAMMA, lgamma, NEVER)
