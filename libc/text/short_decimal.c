/*
 * strtod's short cut, for up to 19 digits and a power of ten up to 27. A long double holds both
 * exactly, so their product or quotient is rounded once. Rounding that again to a double goes wrong
 * only if it lies just halfway between two, and then musl's parser decides.
 */
#include "libc/musl/internal/engine.h"

#include <stdint.h>
#include <string.h>

#define MOST_DIGITS     19
#define GREATEST_POWER  27
#define LONGEST_PART    400   /* of the digits or the exponent, so that nothing overflows */
#define DROPPED_BITS    0x7ff /* of a long double's mantissa, in a double */
#define DROPPED_HALFWAY 0x400

static const long double powers_of_ten[GREATEST_POWER + 1] = {
    1e0L,  1e1L,  1e2L,  1e3L,  1e4L,  1e5L,  1e6L,  1e7L,  1e8L,  1e9L,
    1e10L, 1e11L, 1e12L, 1e13L, 1e14L, 1e15L, 1e16L, 1e17L, 1e18L, 1e19L,
    1e20L, 1e21L, 1e22L, 1e23L, 1e24L, 1e25L, 1e26L, 1e27L,
};

static bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

/* Returns the end of the exponent, or `text` if there is none. */
static const char *add_exponent(const char *text, long *power)
{
    if (*text != 'e' && *text != 'E') {
        return text;
    }
    const char *next = text + 1 + (text[1] == '-' || text[1] == '+');
    if (!is_digit(*next)) {
        return text;
    }
    long exponent = 0;
    for (; is_digit(*next); next++) {
        exponent = exponent < LONGEST_PART ? exponent * 10 + (*next - '0') : exponent;
    }
    *power += text[1] == '-' ? -exponent : exponent;
    return next;
}

bool __parse_short_decimal(const char *text, char **end, double *result)
{
    const char *start = text + (*text == '-' || *text == '+');
    const char *next = start;
    uint64_t digits = 0;
    long power = 0;
    for (; is_digit(*next); next++) {
        digits = digits * 10 + (uint64_t)(*next - '0');
    }
    long count = next - start;
    if (*next == '.') {
        for (next++; is_digit(*next); next++, power--) {
            digits = digits * 10 + (uint64_t)(*next - '0');
        }
    }
    count -= power;
    if (count == 0 || count > MOST_DIGITS || *next == 'x' || *next == 'X') {
        return false;
    }
    next = add_exponent(next, &power);
    if (power < -GREATEST_POWER || power > GREATEST_POWER) {
        return false;
    }
    long double value = *text == '-' ? -(long double)digits : (long double)digits;
    value = power < 0 ? value / powers_of_ten[-power] : value * powers_of_ten[power];
    uint64_t mantissa;
    memcpy(&mantissa, &value, sizeof mantissa);
    if ((mantissa & DROPPED_BITS) == DROPPED_HALFWAY) {
        return false;
    }
    *result = (double)value;
    if (end != NULL) {
        *end = (char *)next;
    }
    return true;
}
