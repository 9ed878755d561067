/* The mathematics of real numbers. An outcome is two numbers, of which the second is often unused.
 */
#include "cases.h"

#include <math.h>

struct call {
    long double x, y, z;
    int n;
    long double result, other;
};

/* A wrapper's body may use x, y, z and n, and store in `other` and `count`. */
#define WRAP(name, type, body)                                                                     \
    static void call_##name(struct call *call)                                                     \
    {                                                                                              \
        __attribute__((unused)) type x = (type)call->x, y = (type)call->y, z = (type)call->z;      \
        __attribute__((unused)) int n = call->n;                                                   \
        type other = 0;                                                                            \
        int count = 0;                                                                             \
        call->result = (long double)body(name);                                                    \
        call->other = count != 0 ? (long double)count : other;                                     \
    }

#define OF_X(name)     name(x)
#define OF_X_Y(name)   name(x, y)
#define OF_X_Y_Z(name) name(x, y, z)
#define OF_X_N(name)   name(x, n)
#define OF_N_X(name)   name(n % 8, x)
#define IN_RANGE(name) name(x > -0x1p62 && x < 0x1p62 ? x : 1)
#define TO_PARTS(name) name(x, &other)
#define TO_COUNT(name)                                                                             \
    (other = name(x, &count), count = isfinite(x) ? count : 0, z = other, other = 0, z)
#define TO_BOTH(name)   (name(x, &y, &other), y)
#define WITH_SIGN(name) (y = name(x), count = isfinite(y) ? signgam : 0, y)
#define QUOTIENT(name)  (z = name(x, y, &count), count = isnan(z) ? 0 : count % 8, z)

/* clang-format off */
#define IN_THREE_PRECISIONS(each)                                                                  \
    each(acos, OF_X) each(acosh, OF_X) each(asin, OF_X) each(asinh, OF_X) each(atan, OF_X)         \
    each(atanh, OF_X) each(cbrt, OF_X) each(ceil, OF_X) each(cos, OF_X) each(cosh, OF_X)           \
    each(erf, OF_X) each(erfc, OF_X) each(exp, OF_X) each(exp10, OF_X) each(exp2, OF_X)            \
    each(expm1, OF_X) each(fabs, OF_X) each(floor, OF_X) each(ilogb, OF_X) each(log, OF_X)         \
    each(log10, OF_X) each(log1p, OF_X) each(log2, OF_X) each(logb, OF_X) each(nearbyint, OF_X)    \
    each(rint, OF_X) each(round, OF_X) each(sin, OF_X) each(sinh, OF_X) each(sqrt, OF_X)           \
    each(tan, OF_X) each(tanh, OF_X) each(tgamma, OF_X) each(trunc, OF_X)                          \
    each(lrint, IN_RANGE) each(llrint, IN_RANGE) each(lround, IN_RANGE) each(llround, IN_RANGE)    \
    each(atan2, OF_X_Y) each(copysign, OF_X_Y) each(fdim, OF_X_Y) each(fmax, OF_X_Y)               \
    each(fmin, OF_X_Y) each(fmod, OF_X_Y) each(hypot, OF_X_Y) each(nextafter, OF_X_Y)              \
    each(nexttoward, OF_X_Y) each(pow, OF_X_Y) each(remainder, OF_X_Y) each(fma, OF_X_Y_Z)         \
    each(ldexp, OF_X_N) each(scalbn, OF_X_N) each(scalbln, OF_X_N) each(modf, TO_PARTS)            \
    each(frexp, TO_COUNT) each(sincos, TO_BOTH) each(lgamma, WITH_SIGN) each(remquo, QUOTIENT)
#define IN_TWO_PRECISIONS(each)                                                                    \
    each(j0, OF_X) each(j1, OF_X) each(jn, OF_N_X) each(y0, OF_X) each(y1, OF_X) each(yn, OF_N_X)

#define WRAP_TWO(name, body)   WRAP(name##f, float, body) WRAP(name, double, body)
#define WRAP_THREE(name, body) WRAP_TWO(name, body) WRAP(name##l, long double, body)
IN_THREE_PRECISIONS(WRAP_THREE)
IN_TWO_PRECISIONS(WRAP_TWO)

#define LIST_TWO(name, body)   {#name, FLOAT, call_##name##f}, {#name, DOUBLE, call_##name},
#define LIST_THREE(name, body) LIST_TWO(name, body) {#name, LONG_DOUBLE, call_##name##l},
/* clang-format on */

static const struct function {
    const char *name;
    enum precision precision;
    void (*wrapper)(struct call *);
} functions[] = {IN_THREE_PRECISIONS(LIST_THREE) IN_TWO_PRECISIONS(LIST_TWO)};

static bool is_rough_in_glibc(const char *name)
{
    static const char *const rough[] = {"acosh", "asinh",  "atanh", "cbrt", "cosh", "erfc",
                                        "exp10", "lgamma", "log10", "sinh", "tanh", "tgamma"};
    for (size_t index = 0; index < COUNT_OF(rough); index++) {
        if (strcmp(name, rough[index]) == 0) {
            return true;
        }
    }
    return false;
}

void real_case(void)
{
    const struct function *function = &functions[below(COUNT_OF(functions))];
    struct call call = {0};
    call.x = any_real(function->precision);
    call.y = any_real(function->precision);
    call.z = one_in(4) ? -(call.x * call.y) : any_real(function->precision);
    call.n = (int)(one_in(4) ? (long)any_integer() : between(-300, 300));
    printf("%s %d", function->name, function->precision);
    show_real(call.x);
    show_real(call.y);
    show_real(call.z);
    printf(" %d =>", call.n);
    errno = 0;
    function->wrapper(&call);
    int error = errno;
    if (IS_REFERENCE && is_rough_in_glibc(function->name)) {
        struct call wider = call;
        function[LONG_DOUBLE - function->precision].wrapper(&wider);
        call.result = rounded(wider.result, function->precision);
    }
    show_real(call.result);
    show_real(call.other);
    show_error(error);
}
