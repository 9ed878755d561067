/*
 * powl, which musl gets wrong by thousands of units in the last place. An error in the logarithm is
 * multiplied by the exponent, so this works in pairs of long doubles, and rounds once at the end.
 */
#include "libc/musl/internal/quiet_maths.h"

#include <stdbool.h>

#define SPLITTER       (0x1p32L + 1)
#define HUGE_EXPONENT  0x1p80L /* with it, any base but one overflows or underflows */
#define BEYOND_RANGE   20000   /* as a power of two */
#define LOG_TERMS      16
#define EXP_TERMS      19
#define TERMS_IN_PAIRS 4 /* the rest of a series is too small to need them */

/* Stands for the sum of the two, of which `low` is what `high` had no room for. */
struct pair {
    long double high, low;
};

static const struct pair ln2 = {0xb.17217f7d1cf79acp-4L, -0xd.871319ff0342543p-70L};

static struct pair single(long double value)
{
    return (struct pair){value, 0};
}

static struct pair sum_of(long double first, long double second)
{
    long double high = first + second;
    long double taken = high - first;
    return (struct pair){high, (first - (high - taken)) + (second - taken)};
}

static struct pair add(struct pair first, struct pair second)
{
    struct pair sum = sum_of(first.high, second.high);
    return sum_of(sum.high, sum.low + first.low + second.low);
}

/* Into halves whose products are exact, as Dekker does. */
static struct pair split(long double value)
{
    long double spread = value * SPLITTER;
    long double high = spread - (spread - value);
    return (struct pair){high, value - high};
}

static struct pair multiply(struct pair first, struct pair second)
{
    struct pair a = split(first.high);
    struct pair b = split(second.high);
    long double high = first.high * second.high;
    long double lost =
        ((a.high * b.high - high) + (a.high * b.low) + (a.low * b.high)) + (a.low * b.low);
    return sum_of(high, lost + (first.high * second.low) + (first.low * second.high));
}

static struct pair divide(struct pair dividend, struct pair divisor)
{
    long double guess = dividend.high / divisor.high;
    struct pair rest = add(dividend, multiply(divisor, single(-guess)));
    return sum_of(guess, rest.high / divisor.high);
}

/* ln m = 2 (s + s^3/3 + s^5/5 + ...), where s = (m - 1) / (m + 1). */
static struct pair logarithm(long double x)
{
    int exponent;
    long double mantissa = frexpl(x, &exponent);
    if (mantissa < M_SQRT1_2l) {
        mantissa *= 2;
        exponent--;
    }
    struct pair s = divide(single(mantissa - 1), sum_of(mantissa, 1));
    struct pair square = multiply(s, s);
    struct pair series = single(0);
    for (int term = LOG_TERMS; term >= 0; term--) {
        long double odd = (2 * term) + 1;
        series = term < TERMS_IN_PAIRS
                     ? add(multiply(series, square), divide(single(2), single(odd)))
                     : single((series.high * square.high) + (2 / odd));
    }
    return add(multiply(ln2, single(exponent)), multiply(s, series));
}

/* e^r = 1 + r (1 + r/2 (1 + r/3 (...))), where r is what is left beside a power of two. */
static long double exponential(struct pair power, long double sign)
{
    long double twos = roundl(power.high / ln2.high);
    if (fabsl(twos) > BEYOND_RANGE) {
        return scalbnl(sign, twos > 0 ? BEYOND_RANGE : -BEYOND_RANGE);
    }
    struct pair rest = add(power, multiply(ln2, single(-twos)));
    struct pair series = single(1);
    for (int term = EXP_TERMS; term > 0; term--) {
        series = term <= TERMS_IN_PAIRS
                     ? add(single(1), divide(multiply(series, rest), single(term)))
                     : single(1 + (series.high * rest.high / term));
    }
    return scalbnl(sign * series.high, (int)twos);
}

long double powl(long double x, long double y)
{
    if (x == 1 || y == 0) {
        return 1;
    }
    if (isunordered(x, y)) {
        return x + y;
    }
    bool is_whole = truncl(y) == y;
    if (x < 0 && isfinite(x) && !is_whole) {
        return sqrtl(x); /* a NaN, and the exception */
    }
    long double sign = signbit(x) && is_whole && truncl(y / 2) != y / 2 ? -1 : 1;
    long double size = fabsl(x);
    bool grows = (size > 1) == (y > 0);
    if (size == 1) {
        return sign;
    }
    if (isinf(y)) {
        return grows ? INFINITY : 0;
    }
    if (size == 0 || isinf(size)) {
        return sign * (y < 0 ? 1 / size : size);
    }
    if (fabsl(y) > HUGE_EXPONENT) {
        return scalbnl(1, grows ? BEYOND_RANGE : -BEYOND_RANGE);
    }
    return fabsl(y) < 1 / (HUGE_EXPONENT * HUGE_EXPONENT)
               ? 1
               : exponential(multiply(logarithm(size), single(y)), sign);
}
