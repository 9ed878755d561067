/* Numbers to and from text, the mathematics library, and the calendar. */
#include "test/check.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <sys/stat.h>
#include <time.h>

#define CHECK_PRINTS(expected, ...)                                                                \
    do {                                                                                           \
        char text[128];                                                                            \
        CHECK_EQUAL(snprintf(text, sizeof text, __VA_ARGS__), strlen(expected));                   \
        CHECK_STRING(text, expected);                                                              \
    } while (0)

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

TEST(timegm_undoes_gmtime)
{
    for (time_t moment = -20000000000; moment < 20000000000; moment += 9876543) {
        struct tm date;
        CHECK(gmtime_r(&moment, &date) != NULL);
        CHECK_EQUAL(timegm(&date), moment);
    }
    struct tm overflowing = {.tm_year = 99, .tm_mon = 13, .tm_mday = 30};
    CHECK_EQUAL(timegm(&overflowing), 951868800);
    CHECK_EQUAL(overflowing.tm_mon, 2);
}

TEST(local_time_follows_the_rule_in_tz)
{
    CHECK_EQUAL(setenv("TZ", "EST5EDT,M3.2.0,M11.1.0", 1), 0);
    time_t moment = 4118068800;
    char text[64];
    CHECK(strftime(text, sizeof text, "%F %T %Z %z", localtime(&moment)) > 0);
    CHECK_STRING(text, "2100-06-30 16:00:00 EDT -0400");
    CHECK_EQUAL(mktime(localtime(&moment)), moment);
}
