#include "fields.h"

#include "calendar.h"
#include "libc/posix/probe.h"

#include <langinfo.h>
#include <limits.h>

#define THURSDAY 3 /* counted from Monday */

static long days_since_monday(const struct tm *date)
{
    return modulo(date->tm_wday - 1L, DAYS_A_WEEK);
}

/* A week of ISO 8601 belongs to the year that has its Thursday. */
static long iso_week(const struct tm *date, long *year)
{
    *year = date->tm_year + TM_YEAR_BASE;
    long thursday = date->tm_yday - days_since_monday(date) + THURSDAY;
    if (thursday < 0) {
        thursday += days_in_year(--*year);
    } else if (thursday >= days_in_year(*year)) {
        thursday -= days_in_year((*year)++);
    }
    return (thursday / DAYS_A_WEEK) + 1;
}

static bool set(struct number_field *field, long value, int digits, char padding)
{
    *field = (struct number_field){value, digits, padding};
    return true;
}

bool __number_field(int conversion, const struct tm *date, struct number_field *field)
{
    long year = date->tm_year + TM_YEAR_BASE;
    long hour_of_twelve = modulo(date->tm_hour - 1L, HOURS_A_HALF_DAY) + 1;
    long next_week_day = (long)date->tm_yday + DAYS_A_WEEK;
    switch (conversion) {
    case 'C':
        return set(field, (year - modulo(year, YEARS_A_CENTURY)) / YEARS_A_CENTURY, 2, '0');
    case 'Y':
        return set(field, year, 1, '0');
    case 'y':
        return set(field, modulo(year, YEARS_A_CENTURY), 2, '0');
    case 'G':
        iso_week(date, &year);
        return set(field, year, 1, '0');
    case 'g':
        iso_week(date, &year);
        return set(field, modulo(year, YEARS_A_CENTURY), 2, '0');
    case 'm':
        return set(field, date->tm_mon + 1L, 2, '0');
    case 'U':
        return set(field, (next_week_day - date->tm_wday) / DAYS_A_WEEK, 2, '0');
    case 'V':
        return set(field, iso_week(date, &year), 2, '0');
    case 'W':
        return set(field, (next_week_day - days_since_monday(date)) / DAYS_A_WEEK, 2, '0');
    case 'j':
        return set(field, date->tm_yday + 1L, 3, '0');
    case 'd':
        return set(field, date->tm_mday, 2, '0');
    case 'e':
        return set(field, date->tm_mday, 2, '_');
    case 'u':
        return set(field, days_since_monday(date) + 1, 1, '0');
    case 'w':
        return set(field, date->tm_wday, 1, '0');
    case 'H':
        return set(field, date->tm_hour, 2, '0');
    case 'k':
        return set(field, date->tm_hour, 2, '_');
    case 'I':
        return set(field, hour_of_twelve, 2, '0');
    case 'l':
        return set(field, hour_of_twelve, 2, '_');
    case 'M':
        return set(field, date->tm_min, 2, '0');
    case 'S':
        return set(field, date->tm_sec, 2, '0');
    case 's': {
        struct tm copy = *date;
        return set(field, mktime(&copy), 1, '_');
    }
    default:
        return false;
    }
}

static const char *name(nl_item first, int index, int count)
{
    return index >= 0 && index < count ? nl_langinfo(first + index) : "?";
}

/* ISO C knows no `tm_zone`, so a program that fills a date in itself may leave anything there. */
static const char *zone_name(const struct tm *date)
{
    if (date->tm_zone != NULL && __probe_length(date->tm_zone, NAME_MAX) > 0) {
        return date->tm_zone;
    }
    tzset();
    return date->tm_isdst < 0 ? "" : tzname[date->tm_isdst > 0];
}

const char *__text_field(int conversion, const struct tm *date)
{
    switch (conversion) {
    case 'a':
        return name(ABDAY_1, date->tm_wday, DAYS_A_WEEK);
    case 'A':
        return name(DAY_1, date->tm_wday, DAYS_A_WEEK);
    case 'b':
    case 'h':
        return name(ABMON_1, date->tm_mon, MONTHS_A_YEAR);
    case 'B':
        return name(MON_1, date->tm_mon, MONTHS_A_YEAR);
    case 'p':
    case 'P':
        return nl_langinfo(date->tm_hour < HOURS_A_HALF_DAY ? AM_STR : PM_STR);
    case 'Z':
        return zone_name(date);
    case 'n':
        return "\n";
    case 't':
        return "\t";
    case '%':
        return "%";
    default:
        return NULL;
    }
}
