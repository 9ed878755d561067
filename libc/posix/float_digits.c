/*
 * The digits that printf prints for a floating-point number. Once printf knows long double, newlib
 * sends every number through an extended-precision routine that is slow and stops at 42 digits. So
 * whatever a double can hold goes to the exact routine for doubles instead.
 */
#include <stdlib.h>

char *__ldtoa_extended(struct _reent *state, long double value, int mode, int digits, int *point,
                       int *sign, char **end);

char *_ldtoa_r(struct _reent *state, long double value, int mode, int digits, int *point, int *sign,
               char **end)
{
    double narrow = (double)value;
    if (narrow == value) {
        return _dtoa_r(state, narrow, mode, digits, point, sign, end);
    }
    return __ldtoa_extended(state, value, mode, digits, point, sign, end);
}
