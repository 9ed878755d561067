/* Results that are exact or that C fixes, and errno. test_differential.py tries random arguments.
 */
#include "checks.h"

#include <complex.h>
#include <fenv.h>
#include <float.h>

TEST(mathematics_is_right_to_the_last_bit_here)
{
    CHECK(sqrt(2) == M_SQRT2);
    CHECK(exp(1) == M_E);
    CHECK(log(10) == M_LN10);
    CHECK(pow(10, 22) == 1e22);
    CHECK(4 * atan(1) == M_PI);
    CHECK(sin(1e22) == -0.8522008497671888);
    CHECK(floor(-2.5) == -3 && round(-2.5) == -3 && fmod(7.5, 2) == 1.5);
}

TEST(log2_of_a_power_of_two_is_exact)
{
    for (int exponent = DBL_MIN_EXP - DBL_MANT_DIG; exponent < DBL_MAX_EXP; exponent++) {
        CHECK_REAL(log2(ldexp(1, exponent)), exponent);
        CHECK_REAL(log2l(ldexpl(1, exponent)), exponent);
    }
}

TEST(fma_rounds_once)
{
    CHECK_REAL(fma(1 + DBL_EPSILON, 1 - DBL_EPSILON, -1), -DBL_EPSILON * DBL_EPSILON);
    CHECK_REAL(fmaf(1 + FLT_EPSILON, 1 - FLT_EPSILON, -1), -FLT_EPSILON * FLT_EPSILON);
    CHECK_REAL(fmal(1 + LDBL_EPSILON, 1 - LDBL_EPSILON, -1), -LDBL_EPSILON * LDBL_EPSILON);
    CHECK_REAL(fma(DBL_MAX, 2, -DBL_MAX), DBL_MAX);
    CHECK_REAL(fma(-DBL_MIN, DBL_MIN, 0), -0.0);
    CHECK_REAL(fmal(1 + LDBL_EPSILON, (1 - LDBL_EPSILON) * 2 * LDBL_MIN, -2 * LDBL_MIN), -0.0);
    /* Just under a tie, which a sum in double precision would land on. */
    CHECK_REAL(fmaf(1 + FLT_EPSILON, 1 - FLT_EPSILON, 0x1.000002p24F), 0x1.000002p24F);
}

TEST(special_values_follow_annex_f)
{
    double whole;
    CHECK_REAL(modf(NAN, &whole), NAN);
    CHECK_REAL(modf(-INFINITY, &whole), -0.0);
    CHECK_REAL(fdim(-INFINITY, -5), 0);
    CHECK_REAL(nextafter(-0.0, 0), 0);
    CHECK_REAL(powl(-0.0L, 3), -0.0);
    CHECK_REAL(powl(-1, INFINITY), 1);
}

TEST(errors_of_domain_and_range_set_errno)
{
    CHECK(math_errhandling & MATH_ERRNO);
    CHECK_OUTCOME(sqrtf(-4), NAN, EDOM);
    CHECK_OUTCOME(asin(-1.5), NAN, EDOM);
    CHECK_OUTCOME(acosh(-1e10), NAN, EDOM);
    CHECK_OUTCOME(fmodl(3, 0), NAN, EDOM);
    CHECK_OUTCOME(log2(0), -INFINITY, ERANGE);
    CHECK_OUTCOME(sinh(-800), -INFINITY, ERANGE);
    CHECK_OUTCOME(exp(-800), 0, ERANGE);
    CHECK_OUTCOME(exp(INFINITY), INFINITY, 0);
    CHECK_OUTCOME(sqrt(NAN), NAN, 0);
}

TEST(tgamma_gives_factorials_and_has_poles)
{
    double factorial = 1;
    for (int number = 1; number <= 20; number++) {
        CHECK_OUTCOME(tgamma(number), factorial, 0);
        CHECK_OUTCOME(tgamma(-number), NAN, EDOM);
        factorial *= number;
    }
    CHECK_OUTCOME(tgamma(-INFINITY), NAN, EDOM);
    CHECK_OUTCOME(tgamma(-0.0), -INFINITY, ERANGE);
    CHECK(tgammal(-14.5L) < 0 && tgammal(-15.5L) > 0);
}

TEST(the_sign_of_a_zero_picks_the_side_of_a_branch_cut)
{
    CHECK_REAL(cimag(csqrt(CMPLX(-9, 0.0))), 3);
    CHECK_REAL(cimag(csqrt(CMPLX(-9, -0.0))), -3);
    CHECK_REAL(cimag(clog(CMPLX(-1, -0.0))), -M_PI);
    CHECK_REAL(creal(casin(CMPLX(0x1p-100, 0))), 0x1p-100);
}

TEST(the_rounding_mode_is_obeyed_and_exceptions_are_raised)
{
    CHECK_EQUAL(fesetround(FE_UPWARD), 0);
    CHECK_REAL(rint(2.25), 3);
    CHECK_REAL(rintl(-2.75L), -2);
    CHECK_REAL(strtod("1.00000000000000000001", NULL), 1 + DBL_EPSILON);
    CHECK_PRINTS("0.3", "%.1f", 0.21);
    CHECK_EQUAL(fesetround(FE_TONEAREST), 0);
    CHECK_EQUAL(feclearexcept(FE_ALL_EXCEPT), 0);
    CHECK_REAL(log(0), -INFINITY);
    CHECK_EQUAL(fetestexcept(FE_ALL_EXCEPT), FE_DIVBYZERO);
}
