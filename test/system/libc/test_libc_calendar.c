/* The calendar, rules in TZ, and dates to and from text. test_zone_files.py has the zone files. */
#include "test/check.h"

#include <time.h>

#define NEW_YEAR_2030  1893456000 /* a Tuesday */
#define MIDSUMMER_2030 1908230400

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
    CHECK(strftime(text, sizeof text, "%#5Z", localtime(&moment)) > 0);
    CHECK_STRING(text, "  edt");
    CHECK_EQUAL(mktime(localtime(&moment)), moment);
}

static const char *written(const char *zone, time_t moment, const char *format)
{
    static char text[80];
    CHECK_EQUAL(setenv("TZ", zone, 1), 0);
    CHECK(strftime(text, sizeof text, format, localtime(&moment)) > 0);
    return text;
}

TEST(a_zone_may_quote_its_names)
{
    CHECK_STRING(written("<+03>-3", NEW_YEAR_2030, "%R %Z %z"), "03:00 +03 +0300");
    CHECK_STRING(tzname[0], "+03");
    CHECK_EQUAL(timezone, -3 * 3600);
    const char *south = "<-0330>3:30<-03>3,M10.1.0,M3.1.0";
    CHECK_STRING(written(south, NEW_YEAR_2030, "%R %Z"), "21:00 -03");
    CHECK_STRING(written(south, MIDSUMMER_2030, "%R %Z"), "20:30 -0330");
    CHECK_EQUAL(localtime(&(time_t){MIDSUMMER_2030})->tm_gmtoff, -12600);
}

TEST(a_rule_may_change_the_clocks_on_the_day_before)
{
    const char *zone = "AAA0BBB,J11/-2,J300";
    time_t change = NEW_YEAR_2030 + (10 * 86400) - (2 * 3600);
    CHECK_STRING(written(zone, change - 1, "%d %T %Z"), "10 21:59:59 AAA");
    CHECK_STRING(written(zone, change, "%d %T %Z"), "10 23:00:00 BBB");
}

TEST(strftime_takes_flags_and_widths)
{
    CHECK_STRING(written("UTC0", NEW_YEAR_2030, "%-m|%_d|%0e|%^B|%#p"), "1| 1|01|JANUARY|am");
    CHECK_STRING(written("UTC0", NEW_YEAR_2030, "%6a|%06Y|%-j|%s"), "   Tue|002030|1|1893456000");
}

static const char *parsed(const char *text, const char *format)
{
    static char result[80];
    struct tm date = {.tm_year = 100, .tm_mday = 1};
    const char *end = strptime(text, format, &date);
    if (end == NULL) {
        return "refused";
    }
    CHECK_STRING(end, "");
    CHECK(strftime(result, sizeof result, "%F %R %z", &date) > 0);
    return result;
}

TEST(strptime_checks_ranges)
{
    CHECK_STRING(parsed("2030-00-01", "%F"), "refused");
    CHECK_STRING(parsed("2030-01-32", "%F"), "refused");
    CHECK_STRING(parsed("24:00", "%R"), "refused");
    CHECK_STRING(parsed("00 AM", "%I %p"), "refused");
}

TEST(strptime_splits_adjacent_numbers_by_their_widths)
{
    CHECK_STRING(parsed("203011050709", "%Y%m%d%H%M"), "2030-11-05 07:09 +0000");
}

TEST(strptime_combines_fields_in_any_order)
{
    CHECK_STRING(parsed("68", "%y"), "2068-01-01 00:00 +0000");
    CHECK_STRING(parsed("69", "%y"), "1969-01-01 00:00 +0000");
    CHECK_STRING(parsed("05 18", "%y %C"), "1805-01-01 00:00 +0000");
    CHECK_STRING(parsed("pm\t\n11", "%p%n%I"), "2000-01-01 23:00 +0000");
    CHECK_STRING(parsed("12 AM", "%I %p"), "2000-01-01 00:00 +0000");
    CHECK_STRING(parsed("2 05 2030", "%w %U %Y"), "2030-02-05 00:00 +0000");
    CHECK_STRING(parsed("08 -09:30", "%H %z"), "2000-01-01 08:00 -0930");
}
