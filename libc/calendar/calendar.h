/* The measures of the calendar. */
#ifndef CALENDAR_CALENDAR_H
#define CALENDAR_CALENDAR_H

#include <stdbool.h>

#define SECONDS_A_MINUTE 60
#define MINUTES_AN_HOUR  60
#define HOURS_A_HALF_DAY 12
#define DAYS_A_WEEK      7
#define MONTHS_A_YEAR    12
#define YEARS_A_CENTURY  100
#define TM_YEAR_BASE     1900L

static inline int days_in_year(long year)
{
    bool is_leap = year % 4 == 0 && (year % YEARS_A_CENTURY != 0 || year % 400 == 0);
    return is_leap ? 366 : 365;
}

/* The remainder that is never negative. */
static inline long modulo(long value, long divisor)
{
    return (value % divisor + divisor) % divisor;
}

/* What a conversion such as %T is short for, in strftime and strptime alike; or NULL. */
static inline const char *expansion_of(int conversion)
{
    switch (conversion) {
    case 'c':
        return "%a %b %e %H:%M:%S %Y";
    case 'D':
    case 'x':
        return "%m/%d/%y";
    case 'r':
        return "%I:%M:%S %p";
    case 'R':
        return "%H:%M";
    case 'T':
    case 'X':
        return "%H:%M:%S";
    default:
        return 0;
    }
}

#endif
