/* The calendar and time zones, and dates to and from text. */
#include "cases.h"

#include <time.h>
#include <unistd.h>

#define A_DAY  86400L
#define A_YEAR 31556952L

static void append_offset(char zone[TEXT_SIZE], long hours)
{
    append(zone, "%ld", hours);
    if (one_in(4)) {
        append(zone, one_in(4) ? ":%ld:30" : ":%02ld", between(0, 59));
    }
}

/* In the first or the second half of the year, and away from its ends. */
static void append_rule(char zone[TEXT_SIZE], long half)
{
    if (one_in(4)) {
        append(zone, one_in(2) ? ",J%ld" : ",%ld", between(30, 150) + (180 * half));
    } else {
        append(zone, ",M%ld", between(2, 5) + (6 * half));
        append(zone, ".%ld", between(1, 5));
        append(zone, ".%ld", between(0, 6));
    }
    if (one_in(2)) {
        append(zone, "/");
        append_offset(zone, between(-30, 50));
    }
}

/* Sets TZ, and returns a time. glibc follows a rule only from 1970, and until its `int` overflows.
 */
static time_t enter_zone(void)
{
    char zone[TEXT_SIZE] = "";
    bool is_file = one_in(2);
    if (is_file) {
        char folder[TEXT_SIZE / 2];
        append(zone, "%s%s/zones/", one_in(2) ? ":" : "", getcwd(folder, sizeof folder));
        append(zone, "%s",
               ONE_OF("Abidjan", "Apia", "Casablanca", "Dublin", "Kathmandu", "Lord_Howe", "Moscow",
                      "New_York", "Nuuk", "Sao_Paulo", "Troll", "UTC"));
    } else {
        long hours = between(-14, 14);
        append(zone, "%s", ONE_OF("EST", "<+03>", "<-0330>", "WINTER"));
        append_offset(zone, hours);
        if (!one_in(4)) {
            append(zone, "%s", ONE_OF("EDT", "<+04>", "SUMMER"));
            if (one_in(2)) {
                append_offset(zone, hours - 2);
            }
            long half = one_in(2);
            append_rule(zone, half);
            append_rule(zone, !half);
        }
    }
    setenv("TZ", zone, 1);
    tzset();
    show_text(is_file ? strrchr(zone, '/') + 1 : zone);
    long last_year = one_in(4) ? 8000 : 70;
    return between(is_file ? -150 * A_YEAR : A_YEAR, last_year * A_YEAR);
}

static void show_date(const struct tm *date)
{
    printf(" %d-%d-%d %d:%d:%d %d %d %d %ld", date->tm_year, date->tm_mon, date->tm_mday,
           date->tm_hour, date->tm_min, date->tm_sec, date->tm_wday, date->tm_yday, date->tm_isdst,
           date->tm_gmtoff);
}

static long offset_at(time_t moment)
{
    return localtime(&moment)->tm_gmtoff;
}

/* The second at which the offset changes, within half a year; or any, if it doesn't. */
static time_t find_change(time_t early)
{
    time_t late = early + (A_YEAR / 2);
    while (late - early > 1) {
        time_t middle = early + ((late - early) / 2);
        *(offset_at(middle) == offset_at(early) ? &early : &late) = middle;
    }
    return late;
}

static void universal_case(void)
{
    time_t moment = (time_t)any_integer();
    struct tm date = {0};
    printf("gmtime %ld =>", moment);
    errno = 0;
    bool fits = gmtime_r(&moment, &date) != NULL;
    show_error(errno);
    show_date(fits ? &date : &(struct tm){0});

    int *const fields[] = {&date.tm_year, &date.tm_mon, &date.tm_mday,
                           &date.tm_hour, &date.tm_min, &date.tm_sec};
    for (size_t index = 0; index < COUNT_OF(fields); index++) {
        *fields[index] = (int)(one_in(8) ? between(-1000000000, 1000000000) : between(-100, 200));
    }
    printf(" %ld", timegm(&date));
    show_date(&date);
}

void calendar_case(void)
{
    if (one_in(4)) {
        universal_case();
        return;
    }
    time_t moment = enter_zone();
    bool is_at_change = one_in(2);
    long slip = between(-1, 0);
    long days = between(-500, 500);
    printf(" %ld =>", moment);
    moment = is_at_change ? find_change(moment) + slip : moment;
    struct tm date;
    show_date(localtime_r(&moment, &date));
    show_text(date.tm_zone);

    /* C lets mktime take either reading of a local time that is skipped or repeated. */
    time_t later = moment + (labs(days) * A_DAY);
    if (offset_at(later - (2 * A_DAY)) == offset_at(later + (2 * A_DAY)) &&
        offset_at(later) == offset_at(later + (2 * A_DAY))) {
        date.tm_mday += (int)labs(days);
        date.tm_isdst = days < 0 ? -1 : localtime(&later)->tm_isdst;
        printf(" %ld", mktime(&date));
        show_date(&date);
    }
}

static void format_case(const struct tm *date)
{
    char format[TEXT_SIZE] = "";
    for (size_t left = below(3) + 1; left > 0; left--) {
        char conversion = letter_of("aAbBcCdDeFgGhHIjklmMnpPrRStTuUVwWxXyYzZ%");
        append(format, "%s%%", ONE_OF("", "", " ", "\xc3\xa9"));
        /* glibc 2.41's wcsftime ignores the flags and width of %Z, though its strftime doesn't. */
        if (!strchr("FzZ", conversion)) {
            append_letters(format, "-_0^#", below(3));
            append(format, "%.0ld", one_in(4) ? between(1, 12) : 0);
        }
        bool has_modifier = format[strlen(format) - 1] == '%' && one_in(4);
        append(format, "%s%c",
               has_modifier && strchr("cCxXyY", conversion)         ? "E"
               : has_modifier && strchr("deHImMSuUVwW", conversion) ? "O"
                                                                    : "",
               conversion);
    }
    size_t room = one_in(4) ? below(30) + 1 : TEXT_SIZE;
    char text[TEXT_SIZE];
    wchar_t wide[TEXT_SIZE];
    show_text(format);
    printf(" %zu =>", room);
    show_bytes(text, strftime(text, room, exact(format), date));
    show_wide(wide, wcsftime(wide, room, widened(format), date));
    show_text(asctime(date)); /* NOLINT(bugprone-unsafe-functions): it is under test */
}

static void parse_case(const struct tm *date)
{
    const char *format =
        ONE_OF("%F %T", "%Y%m%d%H%M%S", "%c", "%D %r", "%A, %d %B %Y %R %z", "%C %y", "%y-%j",
               "%Y %U %w", "%Y %W %u", "%p %I:%M", "%b%n%e%t%k%%", "%x %X", "%Y-%m-%d %H:%M:%S %Z",
               "%a %h", "%G %V %g", "%EY %Om %Od", "%s");
    char text[TEXT_SIZE];
    size_t length = strftime(text, sizeof text, format, date);
    /* A year 0 would have a wrong day of the week in glibc. */
    size_t place = below(length - 1) + 1;
    char wrong = letter_of("0123456789 x");
    /* glibc doesn't check a day or a week against the year's length, or limit the digits of %G. */
    if (one_in(2) && !strpbrk(format, "jUWG")) {
        text[place] = wrong;
    }
    show_text(format);
    show_text(text);
    struct tm parsed = {.tm_year = 80, .tm_mday = 1};
    const char *start = exact(text);
    const char *end = strptime(start, exact(format), &parsed);
    printf(" => %td", end != NULL ? end - start : -1);
    show_date(end != NULL ? &parsed : &(struct tm){0});
}

void date_text_case(void)
{
    time_t moment = labs(enter_zone());
    struct tm date;
    printf(" %ld", moment);
    localtime_r(&moment, &date);
    (one_in(2) ? format_case : parse_case)(&date);
}
