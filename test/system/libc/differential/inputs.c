/* Drawing inputs. */
#include "cases.h"

#include <float.h>
#include <math.h>
#include <stdarg.h>

#define EXPONENT_BIAS 16383
#define TOP_BIT       (1UL << 63)
#define KEPT_COPIES   8

size_t below(size_t limit)
{
    return any_word() % limit;
}

long between(long least, long most)
{
    return least + (long)below((size_t)(most - least) + 1);
}

bool one_in(size_t chances)
{
    return below(chances) == 0;
}

char letter_of(const char *letters)
{
    return letters[below(strlen(letters))];
}

uint64_t any_integer(void)
{
    size_t shift = below(64);
    uint64_t value = one_in(3) ? (1UL << shift) + (uint64_t)between(-2, 2) : any_word() >> shift;
    return one_in(3) ? -value : value;
}

static long double from_bits(uint64_t mantissa, long exponent)
{
    union {
        long double value;
        struct {
            uint64_t mantissa;
            uint16_t exponent;
        };
    } number = {.mantissa = mantissa | TOP_BIT, .exponent = (uint16_t)(exponent + EXPONENT_BIAS)};
    return number.value;
}

static long double any_size(enum precision precision)
{
    static const long greatest[] = {FLT_MAX_EXP - 1, DBL_MAX_EXP - 1, LDBL_MAX_EXP - 1};
    static const long double least[] = {FLT_TRUE_MIN, DBL_TRUE_MIN, LDBL_TRUE_MIN};
    static const long double most[] = {FLT_MAX, DBL_MAX, LDBL_MAX};
    const long double special[] = {0, 1, 0.5, 2, INFINITY, NAN, least[precision], most[precision]};
    uint64_t bits = any_word();
    switch (below(12)) {
    case 0:
        return special[below(COUNT_OF(special))];
    case 1:
        return (long double)below(200) / 2;
    case 2:
        return 1 + (from_bits(bits, between(-64, -2)) * between(-1, 1));
    case 3:
        return (long double)(bits >> between(41, 63)) * least[precision];
    case 4:
    case 5:
        return from_bits(bits, between(1 - greatest[precision], greatest[precision] - 1));
    case 6:
    case 7:
        return from_bits(bits, between(-70, 70));
    default:
        return from_bits(bits, between(-4, one_in(2) ? 3 : 14));
    }
}

long double any_real(enum precision precision)
{
    long double value = any_size(precision);
    value = one_in(3) ? -value : value;
    return precision == FLOAT ? (float)value : precision == DOUBLE ? (double)value : value;
}

wchar_t any_character(void)
{
    static const wchar_t ranges[][2] = {{' ', '~'},       {' ', '~'},       {0xa1, 0x7ff},
                                        {0x4e00, 0x9fa5}, {0xe000, 0xffff}, {0x10000, 0x10ffff}};
    const wchar_t *range = ranges[below(COUNT_OF(ranges))];
    return (wchar_t)between(range[0], range[1]);
}

void append(char text[TEXT_SIZE], const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t length = strlen(text);
    vsnprintf(text + length, TEXT_SIZE - length, format, arguments);
    va_end(arguments);
}

void append_letters(char text[TEXT_SIZE], const char *letters, size_t count)
{
    char *end = text + strlen(text);
    for (; count > 0; count--) {
        *end++ = letter_of(letters);
    }
    *end = '\0';
}

static void *keep(void *copy)
{
    static void *copies[KEPT_COPIES];
    static size_t count;
    void **oldest = &copies[count++ % KEPT_COPIES];
    free(*oldest);
    return *oldest = copy;
}

const char *exact(const char *text)
{
    return keep(strdup(text));
}

const wchar_t *widened(const char *utf8)
{
    size_t count = mbstowcs(NULL, utf8, 0) + 1;
    wchar_t *wide = keep(calloc(count, sizeof *wide));
    mbstowcs(wide, utf8, count);
    return wide;
}
