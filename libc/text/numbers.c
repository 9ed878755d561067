/* The other names of the number parsers. Numbers are written alike in every locale. */
#include <inttypes.h>
#include <stdlib.h>
#include <wchar.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types */
#define INTEGER_IN_LOCALE(type, parse, character)                                                  \
    type parse##_l(const character *text, character **end, int base, locale_t)                     \
    {                                                                                              \
        return parse(text, end, base);                                                             \
    }

#define REAL_IN_LOCALE(type, parse, character)                                                     \
    type parse##_l(const character *text, character **end, locale_t)                               \
    {                                                                                              \
        return parse(text, end);                                                                   \
    }

#define ALL_IN_LOCALE(prefix, character)                                                           \
    INTEGER_IN_LOCALE(long, prefix##tol, character)                                                \
    INTEGER_IN_LOCALE(long long, prefix##toll, character)                                          \
    INTEGER_IN_LOCALE(intmax_t, prefix##toimax, character)                                         \
    INTEGER_IN_LOCALE(unsigned long, prefix##toul, character)                                      \
    INTEGER_IN_LOCALE(unsigned long long, prefix##toull, character)                                \
    INTEGER_IN_LOCALE(uintmax_t, prefix##toumax, character)                                        \
    REAL_IN_LOCALE(float, prefix##tof, character)                                                  \
    REAL_IN_LOCALE(double, prefix##tod, character)                                                 \
    REAL_IN_LOCALE(long double, prefix##told, character)
/* NOLINTEND(bugprone-macro-parentheses) */

ALL_IN_LOCALE(str, char)
ALL_IN_LOCALE(wcs, wchar_t)
