/* The mathematics of complex numbers. C leaves their errno unspecified, so it is not shown. */
#include "cases.h"

#include <complex.h>
#include <math.h>

typedef long double complex number;

#define WRAP(name, type, body)                                                                     \
    static number call_##name(number z, __attribute__((unused)) number w)                          \
    {                                                                                              \
        return body(name, type complex);                                                           \
    }

#define OF_Z(name, type)   name((type)z)
#define OF_Z_W(name, type) name((type)z, (type)w)

/* clang-format off */
#define FUNCTIONS(each)                                                                            \
    each(cabs, OF_Z) each(cacos, OF_Z) each(cacosh, OF_Z) each(carg, OF_Z) each(casin, OF_Z)       \
    each(casinh, OF_Z) each(catan, OF_Z) each(catanh, OF_Z) each(ccos, OF_Z) each(ccosh, OF_Z)     \
    each(cexp, OF_Z) each(clog, OF_Z) each(conj, OF_Z) each(cproj, OF_Z) each(csin, OF_Z)          \
    each(csinh, OF_Z) each(csqrt, OF_Z) each(ctan, OF_Z) each(ctanh, OF_Z) each(cpow, OF_Z_W)

#define WRAP_THREE(name, body)                                                                     \
    WRAP(name##f, float, body) WRAP(name, double, body) WRAP(name##l, long double, body)
FUNCTIONS(WRAP_THREE)

#define LIST(name, body) {#name, {call_##name##f, call_##name, call_##name##l}},
/* clang-format on */

static const struct function {
    const char *name;
    number (*wrappers[PRECISIONS])(number, number);
} functions[] = {FUNCTIONS(LIST)};

/* A power's error grows with its exponent and the logarithm of its base, so those are small. */
static long double any_part(enum precision precision, bool is_for_power)
{
    return is_for_power ? (between(-511, 511) + 0.5L) / 256 : any_real(precision);
}

void complex_case(void)
{
    const struct function *function = &functions[below(COUNT_OF(functions))];
    enum precision precision = below(PRECISIONS);
    union {
        number whole[2];
        long double parts[4];
    } arguments = {0};
    bool is_power = strcmp(function->name, "cpow") == 0;
    printf("%s %d", function->name, precision);
    for (size_t index = 0; index < (is_power ? 4 : 2); index++) {
        show_real(arguments.parts[index] = any_part(precision, is_power));
    }
    number result = function->wrappers[IS_REFERENCE ? LONG_DOUBLE : precision](arguments.whole[0],
                                                                               arguments.whole[1]);
    fputs(" =>", stdout);
    show_real(rounded(creall(result), precision));
    show_real(rounded(cimagl(result), precision));
}
