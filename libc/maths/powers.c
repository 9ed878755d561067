/* Powers, roots and logarithms. */
#include "errors.h"

THREE_PRECISIONS(UNARY, exp, true)
THREE_PRECISIONS(UNARY, exp2, true)
THREE_PRECISIONS(UNARY, exp10, true)
THREE_PRECISIONS(UNARY, expm1, NEVER)
THREE_PRECISIONS(UNARY, log, NEVER)
THREE_PRECISIONS(UNARY, log2, NEVER)
THREE_PRECISIONS(UNARY, log10, NEVER)
THREE_PRECISIONS(UNARY, log1p, NEVER)
THREE_PRECISIONS(UNARY, sqrt, NEVER)
THREE_PRECISIONS(BINARY, pow, x != 0)
THREE_PRECISIONS(BINARY, hypot, NEVER)

double pow10(double) __attribute__((alias("exp10")));
float pow10f(float) __attribute__((alias("exp10f")));
long double pow10l(long double) __attribute__((alias("exp10l")));
