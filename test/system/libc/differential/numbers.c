/* strtod, strtol and their kin, narrow and wide. */
#include "cases.h"

#include <inttypes.h>
#include <math.h>

#define DIGITS     "0123456789"
#define HEX_DIGITS "0123456789abcdefABCDEF"

/* Halfway between two floats or two doubles, or just beside that. */
static void append_hard_case(char text[TEXT_SIZE])
{
    int bits = one_in(2) ? 24 : 53;
    uint64_t odd = any_word() >> (63 - bits) | 1UL << bits | 1;
    int halvings = (int)below(10);
    unsigned __int128 digits = odd;
    for (int count = 0; count < halvings; count++) {
        digits *= 5;
    }
    const uint64_t split = 10000000000000000000UL;
    append(text, "%lu", (uint64_t)(digits / split));
    append(text, "%019lu", (uint64_t)(digits % split));
    append(text, "%se-%d", ONE_OF("", "", ".000000000000000000001"), halvings);
}

static void append_digits(char text[TEXT_SIZE], const char *digits, bool is_whole)
{
    size_t most = one_in(20) ? 400 : one_in(2) ? 20 : 8;
    digits = one_in(6) ? ONE_OF("0", "0000001", "9", "08") : digits;
    append_letters(text, digits, (size_t)between(is_whole, (long)most));
    if (one_in(2)) {
        append(text, ".");
        append_letters(text, digits, below(most));
    }
}

/* `limit` is where the type's range ends, above or below. */
static long any_exponent(long limit)
{
    return one_in(2)    ? between(-30, 30)
           : one_in(20) ? (long)any_integer()
           : one_in(2)  ? limit + between(-40, 40)
                        : between(0, labs(limit)) * (limit < 0 ? -1 : 1);
}

void append_real_number(char text[TEXT_SIZE], enum precision precision, bool is_whole)
{
    static const long decimal_limits[][2] = {{-45, 38}, {-324, 308}, {-4951, 4932}};
    static const long binary_limits[][2] = {{-149, 128}, {-1074, 1024}, {-16445, 16384}};
    append(text, "%s", ONE_OF("", "", "-", "+"));
    if (one_in(20)) {
        append(text, "%s",
               is_whole ? ONE_OF("inf", "INFINITY", "nan", "NaN")
                        : ONE_OF("inf", "infin", "InFiNiTy", "nan", "nan(", "NAN(a_1)", "nan()",
                                 "in", "0x", "0x.", ".", "", "e5"));
        return;
    }
    if (one_in(8)) {
        append_hard_case(text);
        return;
    }
    bool is_hexadecimal = one_in(4);
    append(text, "%s", is_hexadecimal ? ONE_OF("0x", "0X") : "");
    append_digits(text, is_hexadecimal ? HEX_DIGITS : DIGITS, is_whole);
    if (!one_in(3)) {
        append_letters(text, is_hexadecimal ? "pP" : "eE", 1);
        long limit = (is_hexadecimal ? binary_limits : decimal_limits)[precision][below(2)];
        long exponent = any_exponent(limit);
        if (is_whole || !one_in(10)) {
            append(text, one_in(2) ? "%+ld" : "%ld", exponent);
        }
    }
}

static void parse_real(char text[TEXT_SIZE], bool is_wide)
{
    enum precision precision = below(PRECISIONS);
    append_real_number(text, precision, false);
    append(text, "%s", ONE_OF("", "", " ", "x", ".", "e", "\xc3\xa9"));
    const char *narrow = exact(text);
    const wchar_t *wide = widened(text);
    char *end = NULL;
    wchar_t *wide_end = NULL;
    errno = 0;
    long double value =
        precision == FLOAT    ? (is_wide ? wcstof(wide, &wide_end) : strtof(narrow, &end))
        : precision == DOUBLE ? (is_wide ? wcstod(wide, &wide_end) : strtod(narrow, &end))
                              : (is_wide ? wcstold(wide, &wide_end) : strtold(narrow, &end));
    int error = errno;
    printf("real %d %d", precision, is_wide);
    show_text(text);
    printf(" => %td %d", is_wide ? wide_end - wide : end - narrow, signbit(value) != 0);
    show_parsed(value, precision);
    show_error(error);
}

static void parse_integer(char text[TEXT_SIZE], bool is_wide)
{
    int base = (int)(one_in(2) ? between(2, 36) : atol(ONE_OF("0", "0", "10", "16", "8", "37")));
    append(text, "%s", ONE_OF("", "", "-", "+", "- "));
    append(text, "%s", ONE_OF("", "", "", "0", "0x", "0X"));
    if (one_in(2)) {
        append(text, base == 16 ? "%lx" : base == 8 ? "%lo" : "%lu", any_integer());
    } else {
        append_letters(text, ONE_OF("01", DIGITS, HEX_DIGITS, DIGITS "ghxyzGZ_"), below(70));
    }
    bool is_signed = one_in(2);
    const char *narrow = exact(text);
    const wchar_t *wide = widened(text);
    char *end = (char *)narrow;
    wchar_t *wide_end = (wchar_t *)wide;
    errno = 0;
    uintmax_t value = is_wide ? (is_signed ? (uintmax_t)wcstol(wide, &wide_end, base)
                                           : wcstoumax(wide, &wide_end, base))
                              : (is_signed ? (uintmax_t)strtoll(narrow, &end, base)
                                           : strtoul(narrow, &end, base));
    int error = errno;
    printf("integer %d %d %d", base, is_signed, is_wide);
    show_text(text);
    printf(" => %td %jx", is_wide ? wide_end - wide : end - narrow, value);
    show_error(error);
}

void number_case(void)
{
    char text[TEXT_SIZE] = "";
    append(text, "%s", ONE_OF("", "", "", " ", "\t\n "));
    bool is_wide = one_in(4);
    (one_in(3) ? parse_integer : parse_real)(text, is_wide);
}
