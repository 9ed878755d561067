/* Checks that the tests of the C library share. */
#ifndef LIBC_CHECKS_H
#define LIBC_CHECKS_H

#include "test/check.h"

#include <math.h>

/* Zeros of different signs differ, and all NaNs are alike. */
#define CHECK_REAL(actual, expected) check_real(CHECK_PLACE(#actual), (actual), (expected))

/* The call gives `expected`, and leaves `error` in errno, which it found zero. */
#define CHECK_OUTCOME(call, expected, error)                                                       \
    do {                                                                                           \
        errno = 0;                                                                                 \
        CHECK_REAL(call, expected);                                                                \
        CHECK_EQUAL(errno, error);                                                                 \
    } while (0)

#define CHECK_PRINTS(expected, ...)                                                                \
    do {                                                                                           \
        char text[128];                                                                            \
        CHECK_EQUAL(snprintf(text, sizeof text, __VA_ARGS__), strlen(expected));                   \
        CHECK_STRING(text, expected);                                                              \
    } while (0)

static inline void check_real(const char *place, long double actual, long double expected)
{
    if (isnan(expected) ? !isnan(actual)
                        : actual != expected || !signbit(actual) != !signbit(expected)) {
        check_fail(place, "is %La, not %La", actual, expected);
    }
}

#endif
