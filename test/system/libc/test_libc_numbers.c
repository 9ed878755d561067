/* Numbers to and from text. */
#include "checks.h"

#include <float.h>
#include <inttypes.h>
#include <sys/stat.h>

TEST(the_types_of_the_abi_are_wide)
{
    struct stat status;
    CHECK_EQUAL(sizeof status.st_dev + sizeof status.st_ino + sizeof status.st_nlink, 24);
    CHECK_EQUAL(sizeof status.st_size + sizeof status.st_mtim.tv_sec, 16);
    CHECK_EQUAL(sizeof status.st_uid + sizeof status.st_gid, 8);
}

TEST(printf_knows_every_size_of_integer)
{
    CHECK_PRINTS("-9223372036854775808 18446744073709551615", "%jd %zu", INTMAX_MIN, SIZE_MAX);
    CHECK_PRINTS("ff|0x00002a|+5   ", "%hhx|%#08llx|%-+5" PRId64, -1, 42ULL, (int64_t)5);
    CHECK_PRINTS("b a", "%2$s %1$s", "a", "b");
}

TEST(printf_gives_the_exact_digits_of_a_double)
{
    CHECK_PRINTS("0.1000000000000000055511151231257827021181583404541015625", "%.55f", 0.1);
    CHECK_PRINTS("1606938044258990275541962092341162602522202993782792835301376", "%.0f", 0x1p200);
    CHECK_PRINTS("0 2 2 0.12", "%.0f %.0f %.0f %.2f", 0.5, 1.5, 2.5, 0.125);
    CHECK_PRINTS("4.94066e-324 1.79769e+308", "%g %g", DBL_TRUE_MIN, DBL_MAX);
    CHECK_PRINTS("-0 inf nan 0x1.8p+1", "%g %g %g %a", -0.0, INFINITY, NAN, 3.0);
}

TEST(printf_keeps_the_precision_of_a_long_double)
{
    CHECK_PRINTS("18446744073709551615", "%.0Lf", (long double)UINT64_MAX);
    CHECK_PRINTS("1e+4000", "%Lg", 1e4000L);
}

TEST(doubles_survive_a_trip_through_text)
{
    double value = DBL_TRUE_MIN;
    for (; isfinite(value); value *= 3.7) {
        char text[32];
        (void)snprintf(text, sizeof text, "%.17g", value);
        CHECK(strtod(text, NULL) == value);
    }
}

TEST(conversions_report_overflow)
{
    CHECK_FAILS(strtoull("18446744073709551616", NULL, 0), ERANGE);
    errno = 0;
    CHECK(isinf(strtod("1e999", NULL)));
    CHECK_EQUAL(errno, ERANGE);
}

TEST(the_compiler_finds_its_support_routines)
{
    volatile __int128 large = (__int128)INT64_MAX * 1000;
    volatile __int128 divisor = INT64_MAX;
    CHECK_EQUAL(large / divisor, 1000);
}

TEST(numbered_arguments_take_flags_widths_and_precisions)
{
    CHECK_PRINTS("left    |    7|   -0.25", "%3$-8s|%1$5ld|%2$8.2f", 7L, -0.25, "left");
    CHECK_PRINTS("   2.718|e", "%3$*1$.*2$f|%4$.*5$s", 8, 3, M_E, "east", 1);
    CHECK_PRINTS("ba9876543210", "%12$x%11$x%10$x%9$x%8$x%7$x%6$x%5$x%4$x%3$x%2$x%1$x", 0, 1, 2, 3,
                 4, 5, 6, 7, 8, 9, 10, 11);
}

TEST(a_long_double_without_its_integer_bit_prints_as_nan)
{
    long double damaged = 4;
    memset(&damaged, 0, sizeof(uint64_t));
    CHECK_PRINTS("nan nan nan nan", "%1$La %1$Le %1$Lf %1$Lg", damaged);
}

TEST(scanf_reads_every_form_of_a_number)
{
    float single = 1;
    double twice = 1;
    long double extended = 1;
    CHECK_EQUAL(sscanf("-0 0X2.4p-1 -infinity", "%f%lf%Lf", &single, &twice, &extended), 3);
    CHECK_REAL(single, -0.0);
    CHECK_REAL(twice, 1.125);
    CHECK_REAL(extended, -INFINITY);
    int share = 0;
    CHECK_EQUAL(sscanf("\t %\n0x20", "%%%i", &share), 1);
    CHECK_EQUAL(share, 32);
}

TEST(scanf_allocates_with_m)
{
    char *word = NULL;
    CHECK_EQUAL(sscanf(" key=value", " %m[a-z]", &word), 1);
    CHECK_STRING(word, "key");
    free(word);
}

TEST(strtod_reports_each_way_out_of_range)
{
    CHECK_OUTCOME(strtod("-0x2p1023", NULL), -INFINITY, ERANGE);
    CHECK_OUTCOME(strtod("0x1p99999999999", NULL), INFINITY, ERANGE);
    CHECK_OUTCOME(strtod("-0x1p-99999999999", NULL), -0.0, ERANGE);
    CHECK_OUTCOME(strtof("3e-60", NULL), 0, ERANGE);
    CHECK_OUTCOME(strtof("4e38", NULL), INFINITY, ERANGE);
    CHECK_OUTCOME(strtold("1e5000", NULL), INFINITY, ERANGE);
    CHECK_OUTCOME(strtod("none", NULL), 0, 0);
    char *end;
    CHECK_OUTCOME(strtod("NAN(any_thing9)!", &end), NAN, 0);
    CHECK_STRING(end, "!");
}

/* As a double, each lies halfway between two floats, and would then be rounded to the even one. */
TEST(strtof_rounds_once)
{
    CHECK_REAL(strtof("33554434.00000000001", NULL), 33554436);
    CHECK_REAL(strtof("0x1.00000100000000001p0", NULL), 0x1.000002p0);
}
