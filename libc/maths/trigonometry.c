/* The circular and hyperbolic functions that can fail. */
#include "errors.h"

THREE_PRECISIONS(UNARY, cos, NEVER)
THREE_PRECISIONS(UNARY, sin, NEVER)
THREE_PRECISIONS(UNARY, tan, NEVER)
THREE_PRECISIONS(UNARY, acos, NEVER)
THREE_PRECISIONS(UNARY, asin, NEVER)
THREE_PRECISIONS(BINARY, atan2, x != 0)
FROM_WIDER(cosh, NEVER)
FROM_WIDER(sinh, NEVER)
THREE_PRECISIONS(UNARY, acosh, NEVER)
THREE_PRECISIONS(UNARY, atanh, NEVER)

/* NOLINTBEGIN(bugprone-macro-parentheses): `type` is a type */
#define BOTH(type, name, zero_is_underflow)                                                        \
    void name(type x, type *sine, type *cosine)                                                    \
    {                                                                                              \
        __quiet_##name(x, sine, cosine);                                                           \
        REPORT(*sine, x, x, zero_is_underflow);                                                    \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

THREE_PRECISIONS(BOTH, sincos, NEVER)
