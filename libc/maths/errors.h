/*
 * errno for the mathematics, by glibc's rules. Each wrapper calls musl's function and looks at the
 * result, so the usual case costs one comparison:
 *
 *   - a NaN that no argument brought in is a domain error, EDOM;
 *   - an infinity from finite arguments is a pole or an overflow, ERANGE;
 *   - so is a zero, where the true result can't be zero.
 */
#ifndef MATHS_ERRORS_H
#define MATHS_ERRORS_H

#define WRAPS_QUIET_MATHS
#include "libc/musl/internal/quiet_maths.h"

#include <errno.h>
#include <stdbool.h>

#define NEVER false

#define REPORT(result, first, second, zero_is_underflow)                                           \
    do {                                                                                           \
        if (__builtin_expect(!__builtin_isfinite(result), 0)) {                                    \
            if (__builtin_isnan(result) && !__builtin_isunordered(first, second)) {                \
                errno = EDOM;                                                                      \
            } else if (__builtin_isfinite(first) && __builtin_isfinite(second)) {                  \
                errno = ERANGE;                                                                    \
            }                                                                                      \
        } else if (__builtin_expect((result) == 0, 0) && (zero_is_underflow) &&                    \
                   __builtin_isfinite(first) && __builtin_isfinite(second)) {                      \
            errno = ERANGE;                                                                        \
        }                                                                                          \
    } while (0)

/* NOLINTBEGIN(bugprone-macro-parentheses): `type` is a type */
/* The condition may name the arguments, `x` and `y`. */
#define UNARY(type, name, zero_is_underflow)                                                       \
    type name(type x)                                                                              \
    {                                                                                              \
        type result = __quiet_##name(x);                                                           \
        REPORT(result, x, x, zero_is_underflow);                                                   \
        return result;                                                                             \
    }

/* For those of which musl's can be off by more than one unit in the last place. */
#define ROUNDED(type, name, wider, zero_is_underflow)                                              \
    type name(type x)                                                                              \
    {                                                                                              \
        type result = (type)__quiet_##wider(x);                                                    \
        REPORT(result, x, x, zero_is_underflow);                                                   \
        return result;                                                                             \
    }

#define BINARY(type, name, zero_is_underflow)                                                      \
    type name(type x, type y)                                                                      \
    {                                                                                              \
        type result = __quiet_##name(x, y);                                                        \
        REPORT(result, x, y, zero_is_underflow);                                                   \
        return result;                                                                             \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

/* clang-format off */
#define TWO_PRECISIONS(define, name, ...)                                                          \
    define(double, name, __VA_ARGS__) define(float, name##f, __VA_ARGS__)
#define THREE_PRECISIONS(define, name, ...)                                                        \
    TWO_PRECISIONS(define, name, __VA_ARGS__) define(long double, name##l, __VA_ARGS__)
#define FROM_WIDER(name, ...)                                                                      \
    UNARY(long double, name##l, __VA_ARGS__) ROUNDED(double, name, name##l, __VA_ARGS__)           \
    ROUNDED(float, name##f, name, __VA_ARGS__)
/* clang-format on */

#endif
