/*
 * strptime. Conversions may come in any order, so those that depend on each other, such as %I and
 * %p, are only noted. At the end they are combined, and the fields that follow from them filled in.
 */
#include "calendar.h"

#include <ctype.h>
#include <langinfo.h>
#include <limits.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#define UNKNOWN         (-1)
#define FIRST_1900_YEAR 69 /* of %y */
#define LAST_YEAR       9999
#define LAST_WEEK       53
#define LONGEST_YEAR    9 /* digits */

struct parser {
    const char *next;
    struct tm *date;
    int century;
    int week;
    int first_day_of_week;
    bool has_short_year, has_short_hour, is_afternoon;
    bool has_date, has_month, has_day, has_weekday, has_day_of_year;
};

static bool parse(struct parser *parser, const char *format);

static void skip_spaces(struct parser *parser)
{
    while (isspace((unsigned char)*parser->next)) {
        parser->next++;
    }
}

static bool skip(struct parser *parser, char character)
{
    bool is_there = *parser->next == character;
    parser->next += is_there;
    return is_there;
}

/* Stops where one more digit would be too much, so that numbers can be adjacent. */
static bool read_number(struct parser *parser, int *result, int least, int most)
{
    skip_spaces(parser);
    const char *start = parser->next;
    long value = 0;
    for (int room = most; room > 0 && value * 10 <= most && isdigit((unsigned char)*parser->next);
         room /= 10) {
        value = value * 10 + (*parser->next++ - '0');
    }
    if (parser->next == start || value < least || value > most) {
        return false;
    }
    *result = (int)value;
    return true;
}

/* For a field that counts from zero, where people count from one. */
static bool read_ordinal(struct parser *parser, int *result, int most)
{
    return read_number(parser, result, 1, most) && (--*result, true);
}

/* The short names of each kind come first among the items of nl_langinfo, and then the full. */
static bool read_name(struct parser *parser, int *result, nl_item first, int count, int forms)
{
    for (int index = (forms * count) - 1; index >= 0; index--) {
        const char *name = nl_langinfo(first + index);
        if (strncasecmp(parser->next, name, strlen(name)) == 0) {
            parser->next += strlen(name);
            *result = index % count;
            return true;
        }
    }
    return false;
}

static bool read_year(struct parser *parser, int *year, int width)
{
    int most = width > 0 ? 0 : LAST_YEAR;
    for (int digit = 0; digit < width && digit < LONGEST_YEAR; digit++) {
        most = most * 10 + 9;
    }
    skip_spaces(parser);
    bool is_negative = width > 0 && skip(parser, '-');
    if (is_negative || (width > 0 && skip(parser, '+'))) {
        most = width > LONGEST_YEAR ? most : most / 10;
    }
    if (!read_number(parser, year, 0, most)) {
        return false;
    }
    *year = (int)((is_negative ? -*year : *year) - TM_YEAR_BASE);
    return true;
}

static bool read_two_digits(struct parser *parser, int *result)
{
    const unsigned char *next = (const unsigned char *)parser->next;
    if (!isdigit(next[0]) || !isdigit(next[1])) {
        return false;
    }
    *result = (next[0] - '0') * 10 + (next[1] - '0');
    parser->next += 2;
    return true;
}

/* Z, +hh, +hhmm or +hh:mm. */
static bool read_offset(struct parser *parser)
{
    skip_spaces(parser);
    bool is_west = *parser->next == '-';
    int hours = 0;
    int minutes = 0;
    if (!skip(parser, 'Z')) {
        if (!(skip(parser, '-') || skip(parser, '+')) || !read_two_digits(parser, &hours)) {
            return false;
        }
        parser->next += parser->next[0] == ':' && isdigit((unsigned char)parser->next[1]);
        if (isdigit((unsigned char)*parser->next) &&
            (!read_two_digits(parser, &minutes) || minutes >= MINUTES_AN_HOUR)) {
            return false;
        }
    }
    long seconds = (hours * MINUTES_AN_HOUR + minutes) * SECONDS_A_MINUTE;
    parser->date->tm_gmtoff = is_west ? -seconds : seconds;
    return true;
}

static bool read_seconds_since_epoch(struct parser *parser)
{
    bool is_negative = skip(parser, '-');
    const char *start = parser->next;
    time_t seconds = 0;
    for (; isdigit((unsigned char)*parser->next); parser->next++) {
        if (seconds >= LONG_MAX / 10) {
            return false;
        }
        seconds = seconds * 10 + (*parser->next - '0');
    }
    seconds = is_negative ? -seconds : seconds;
    return parser->next != start && localtime_r(&seconds, parser->date) != NULL;
}

static bool read_time(struct parser *parser, char conversion)
{
    struct tm *date = parser->date;
    int half;
    switch (conversion) {
    case 'H':
    case 'k':
        parser->has_short_hour = false;
        return read_number(parser, &date->tm_hour, 0, (2 * HOURS_A_HALF_DAY) - 1);
    case 'I':
    case 'l':
        parser->has_short_hour = true;
        return read_number(parser, &date->tm_hour, 1, HOURS_A_HALF_DAY);
    case 'p':
    case 'P':
        return read_name(parser, &half, AM_STR, 2, 1) && (parser->is_afternoon = half == 1, true);
    case 'M':
        return read_number(parser, &date->tm_min, 0, MINUTES_AN_HOUR - 1);
    case 'S':
        return read_number(parser, &date->tm_sec, 0, SECONDS_A_MINUTE + 1);
    case 's':
        return read_seconds_since_epoch(parser);
    case 'z':
        return read_offset(parser);
    case 'Z':
        skip_spaces(parser);
        parser->next += strcspn(parser->next, " \f\n\r\t\v");
        return true;
    case 'n':
    case 't':
        skip_spaces(parser);
        return true;
    case '%':
        return skip(parser, '%');
    default:
        return expansion_of(conversion) != NULL && parse(parser, expansion_of(conversion));
    }
}

static bool read_conversion(struct parser *parser, char conversion, int width)
{
    struct tm *date = parser->date;
    int ignored;
    parser->has_date |= strchr("bBCdehmyY", conversion) != NULL;
    parser->has_month |= strchr("bBhm", conversion) != NULL;
    parser->has_weekday |= strchr("aAuw", conversion) != NULL;
    switch (conversion) {
    case 'C':
        return read_number(parser, &parser->century, 0, YEARS_A_CENTURY - 1);
    case 'y':
        parser->has_short_year = true;
        return read_number(parser, &date->tm_year, 0, YEARS_A_CENTURY - 1) &&
               (date->tm_year += date->tm_year < FIRST_1900_YEAR ? YEARS_A_CENTURY : 0, true);
    case 'Y':
        parser->has_short_year = false;
        return read_year(parser, &date->tm_year, width);
    case 'F':
        return read_conversion(parser, 'Y', width - (int)strlen("-01-01")) &&
               parse(parser, "-%m-%d");
    case 'b':
    case 'B':
    case 'h':
        return read_name(parser, &date->tm_mon, ABMON_1, MONTHS_A_YEAR, 2);
    case 'm':
        return read_ordinal(parser, &date->tm_mon, MONTHS_A_YEAR);
    case 'd':
    case 'e':
        return parser->has_day = read_number(parser, &date->tm_mday, 1, 31);
    case 'j':
        return parser->has_day_of_year = read_ordinal(parser, &date->tm_yday, 366);
    case 'a':
    case 'A':
        return read_name(parser, &date->tm_wday, ABDAY_1, DAYS_A_WEEK, 2);
    case 'u':
        return read_number(parser, &date->tm_wday, 1, DAYS_A_WEEK) &&
               (date->tm_wday %= DAYS_A_WEEK, true);
    case 'w':
        return read_number(parser, &date->tm_wday, 0, DAYS_A_WEEK - 1);
    case 'U':
    case 'W':
        parser->first_day_of_week = conversion == 'W';
        return read_number(parser, &parser->week, 0, LAST_WEEK);
    case 'V':
        return read_number(parser, &ignored, 0, LAST_WEEK);
    case 'g':
        return read_number(parser, &ignored, 0, YEARS_A_CENTURY - 1);
    case 'G':
        return read_year(parser, &ignored, width);
    default:
        return read_time(parser, conversion);
    }
}

static bool parse(struct parser *parser, const char *format)
{
    for (; *format != '\0'; format++) {
        if (isspace((unsigned char)*format)) {
            skip_spaces(parser);
        } else if (*format != '%') {
            if (!skip(parser, *format)) {
                return false;
            }
        } else {
            format += 1 + strspn(format + 1, "-_0+^#");
            int width = 0;
            for (; isdigit((unsigned char)*format); format++) {
                width = width < NL_TEXTMAX ? (width * 10) + (*format - '0') : width;
            }
            format += *format == 'E' || *format == 'O';
            if (*format == '\0' || !read_conversion(parser, *format, width)) {
                return false;
            }
        }
    }
    return true;
}

static struct tm day_in(int year, int month, int day)
{
    struct tm date = {.tm_year = year, .tm_mon = month, .tm_mday = day};
    (void)timegm(&date);
    return date;
}

static void complete_date(struct parser *parser)
{
    struct tm *date = parser->date;
    bool has_week = parser->week != UNKNOWN && parser->has_weekday;
    if (has_week && !parser->has_day_of_year) {
        int first_day = parser->first_day_of_week;
        long first_week = modulo(first_day - day_in(date->tm_year, 0, 1).tm_wday, DAYS_A_WEEK);
        date->tm_yday = (int)(first_week + ((parser->week - 1) * DAYS_A_WEEK) +
                              modulo(date->tm_wday - first_day, DAYS_A_WEEK));
        parser->has_day_of_year = true;
    }
    if (!parser->has_date && !has_week) {
        return;
    }
    if (parser->has_day_of_year) {
        struct tm found = day_in(date->tm_year, 0, date->tm_yday + 1);
        date->tm_mon = parser->has_month ? date->tm_mon : found.tm_mon;
        date->tm_mday = parser->has_day ? date->tm_mday : found.tm_mday;
    }
    if (date->tm_mon >= 0 && date->tm_mon < MONTHS_A_YEAR) {
        struct tm first = day_in(date->tm_year, date->tm_mon, 1);
        long days = date->tm_mday - 1L;
        date->tm_yday = parser->has_day_of_year ? date->tm_yday : (int)(first.tm_yday + days);
        date->tm_wday =
            parser->has_weekday ? date->tm_wday : (int)modulo(first.tm_wday + days, DAYS_A_WEEK);
    }
}

char *strptime(const char *restrict text, const char *restrict format, struct tm *restrict date)
{
    struct parser parser = {.next = text, .date = date, .century = UNKNOWN, .week = UNKNOWN};
    if (!parse(&parser, format)) {
        return NULL;
    }
    if (parser.has_short_hour) {
        date->tm_hour =
            date->tm_hour % HOURS_A_HALF_DAY + (parser.is_afternoon ? HOURS_A_HALF_DAY : 0);
    }
    if (parser.century != UNKNOWN) {
        int year = parser.has_short_year ? date->tm_year % YEARS_A_CENTURY : 0;
        date->tm_year = (int)((parser.century * YEARS_A_CENTURY) + year - TM_YEAR_BASE);
    }
    complete_date(&parser);
    return (char *)parser.next;
}

char *strptime_l(const char *restrict text, const char *restrict format, struct tm *restrict date,
                 locale_t)
{
    return strptime(text, format, date);
}
