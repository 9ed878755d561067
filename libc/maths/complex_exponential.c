/*
 * The complex exponential and its kin, as long doubles, which the narrower types round. An argument
 * that leaves nothing to compute, such as a NaN, goes to musl, for the special results of Annex G.
 */
#include "libc/musl/internal/quiet_maths.h"
#include "narrower.h"

#include <complex.h>
#include <stdbool.h>

/* Beyond it, e^x overflows although its product with a sine may not. */
#define LARGE_EXPONENT 11000
/* Beyond it, tanh(x) rounds to one. */
#define SATURATED_TANH 23

double complex __special_ccosh(double complex z);
double complex __special_cexp(double complex z);
double complex __special_csinh(double complex z);
double complex __special_ctanh(double complex z);

/* A double of the same sign and class. */
static double likeness(long double x)
{
    return isfinite(x) && x != 0 ? (double)copysignl(1, x) : (double)x;
}

static double complex likeness_of(long double complex z)
{
    return CMPLX(likeness(creall(z)), likeness(cimagl(z)));
}

static bool is_special(long double complex z)
{
    return isnan(creall(z)) || !isfinite(cimagl(z));
}

/* e^x * (real + i imaginary) */
static long double complex times_exponential(long double x, long double real, long double imaginary)
{
    if (x < LARGE_EXPONENT) {
        long double factor = expl(x);
        return CMPLXL(factor * real, factor * imaginary);
    }
    long double root = expl(x / 4);
    return CMPLXL(real * root * root * root * root, imaginary * root * root * root * root);
}

long double complex cexpl(long double complex z)
{
    long double x = creall(z);
    long double y = cimagl(z);
    if (is_special(z)) {
        return __special_cexp(likeness_of(z));
    }
    return y == 0 ? CMPLXL(expl(x), y) : times_exponential(x, cosl(y), sinl(y));
}

long double complex ccoshl(long double complex z)
{
    long double x = creall(z);
    long double y = cimagl(z);
    long double sign = copysignl(1, x);
    if (is_special(z)) {
        return __special_ccosh(likeness_of(z));
    }
    if (y == 0) {
        return CMPLXL(coshl(x), sign * y);
    }
    return fabsl(x) < LARGE_EXPONENT ? CMPLXL(coshl(x) * cosl(y), sinhl(x) * sinl(y))
                                     : times_exponential(fabsl(x), cosl(y), sign * sinl(y)) / 2;
}

long double complex csinhl(long double complex z)
{
    long double x = creall(z);
    long double y = cimagl(z);
    long double sign = copysignl(1, x);
    if (is_special(z)) {
        return __special_csinh(likeness_of(z));
    }
    if (y == 0) {
        return CMPLXL(sinhl(x), y);
    }
    return fabsl(x) < LARGE_EXPONENT ? CMPLXL(sinhl(x) * cosl(y), coshl(x) * sinl(y))
                                     : times_exponential(fabsl(x), sign * cosl(y), sinl(y)) / 2;
}

/* From Kahan, "Branch Cuts for Complex Elementary Functions". */
long double complex ctanhl(long double complex z)
{
    long double x = creall(z);
    long double y = cimagl(z);
    if (is_special(z)) {
        return __special_ctanh(likeness_of(z));
    }
    if (fabsl(x) >= SATURATED_TANH) {
        long double decay = expl(-fabsl(x));
        return CMPLXL(copysignl(1, x), 4 * sinl(y) * cosl(y) * decay * decay);
    }
    long double tangent = tanl(y);
    long double secant_squared = 1 + (tangent * tangent);
    long double sine = sinhl(x);
    long double divisor = 1 + (secant_squared * sine * sine);
    return CMPLXL(secant_squared * sqrtl(1 + (sine * sine)) * sine / divisor, tangent / divisor);
}

NARROWER(cexp)
NARROWER(ccosh)
NARROWER(csinh)
NARROWER(ctanh)

double complex cpow(double complex base, double complex power)
{
    return (double complex)cpowl(base, power);
}

float complex cpowf(float complex base, float complex power)
{
    return (float complex)cpowl(base, power);
}
