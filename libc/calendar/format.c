/* strftime and wcsftime, with the flags of POSIX and of glibc: - _ 0 + ^ # and a width. */
#include "calendar.h"
#include "fields.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <wchar.h>

#define LONGEST_EXPANSION 96
#define YEAR_DIGITS       4
#define CENTURY_DIGITS    2
#define OFFSET_DIGITS     4

/* The format and the output are both narrow, or both wide. */
struct job {
    const void *format;
    void *output;
    size_t capacity;
    size_t length;
    bool is_wide;
    const struct tm *date;
};

struct directive {
    char padding; /* the last of - _ 0 and +, or zero */
    bool raises_case;
    bool swaps_case;
    long width;
    wchar_t conversion;
};

static size_t run(struct job job);

static wchar_t format_at(const struct job *job, size_t index)
{
    return job->is_wide ? ((const wchar_t *)job->format)[index]
                        : ((const unsigned char *)job->format)[index];
}

static void put(struct job *job, wchar_t character, long count)
{
    for (; count > 0 && job->length < job->capacity; count--, job->length++) {
        if (job->is_wide) {
            ((wchar_t *)job->output)[job->length] = character;
        } else {
            ((char *)job->output)[job->length] = (char)character;
        }
    }
}

static void put_text(struct job *job, const struct directive *directive, const char *text)
{
    wchar_t conversion = directive->conversion;
    bool is_upper_anyway = conversion == 'p' || conversion == 'Z';
    bool lowers = conversion == 'P' || (directive->swaps_case && is_upper_anyway);
    bool raises = directive->raises_case || (directive->swaps_case && !expansion_of(conversion));
    put(job, directive->padding == '0' ? '0' : ' ', directive->width - (long)strlen(text));
    for (const unsigned char *next = (const unsigned char *)text; *next != '\0'; next++) {
        put(job, lowers ? tolower(*next) : raises ? toupper(*next) : *next, 1);
    }
}

static void put_number(struct job *job, const struct directive *directive,
                       struct number_field field, char sign)
{
    char reversed[sizeof "9223372036854775808"];
    long count = 0;
    unsigned long rest = field.value < 0 ? -(unsigned long)field.value : (unsigned long)field.value;
    do {
        reversed[count++] = (char)('0' + (rest % 10));
    } while ((rest /= 10) != 0);

    char padding = directive->padding != '\0' ? directive->padding : field.padding;
    long width = padding == '-' ? directive->width : MAX(directive->width, field.digits);
    if (field.value < 0) {
        sign = '-';
    } else if (padding == '+' && strchr("CGY", directive->conversion) != NULL &&
               MAX(count, width) > (directive->conversion == 'C' ? CENTURY_DIGITS : YEAR_DIGITS)) {
        sign = '+';
    }
    long spare = width - count - (sign != '\0');
    bool has_zeros = padding == '0' || padding == '+';
    put(job, ' ', has_zeros ? 0 : spare);
    put(job, sign, sign != '\0');
    put(job, '0', has_zeros ? spare : 0);
    while (count > 0) {
        put(job, reversed[--count], 1);
    }
}

static void put_offset(struct job *job, const struct directive *directive)
{
    long minutes = labs(job->date->tm_gmtoff / SECONDS_A_MINUTE);
    struct number_field field = {(minutes / MINUTES_AN_HOUR * 100) + (minutes % MINUTES_AN_HOUR),
                                 OFFSET_DIGITS + 1, '0'};
    if (job->date->tm_isdst >= 0) {
        put_number(job, directive, field, job->date->tm_gmtoff < 0 ? '-' : '+');
    }
}

static void put_expansion(struct job *job, const struct directive *directive, const char *format)
{
    char text[LONGEST_EXPANSION];
    run((struct job){.format = format, .output = text, .capacity = sizeof text, .date = job->date});
    put_text(job, directive, text);
}

/* The flag and the width of %F are its year's. Without them, it is ISO 8601's. */
static void put_date(struct job *job, const struct directive *directive)
{
    static const char rest[] = "-%m-%d";
    struct directive year = {.conversion = 'Y', .padding = '+', .width = YEAR_DIGITS};
    if (directive->width > 0) {
        year.padding = directive->padding != '\0' ? directive->padding : '_';
        year.width = directive->width - (long)strlen("-01-01");
    }
    put_number(job, &year, (struct number_field){job->date->tm_year + TM_YEAR_BASE, 1, '0'}, '\0');
    put_expansion(job, &(struct directive){0}, rest);
}

static bool put_conversion(struct job *job, const struct directive *directive)
{
    wchar_t conversion = directive->conversion;
    struct number_field field;
    const char *text;
    if (__number_field(conversion, job->date, &field)) {
        put_number(job, directive, field, '\0');
    } else if ((text = __text_field(conversion, job->date)) != NULL) {
        put_text(job, directive, text);
    } else if ((text = expansion_of(conversion)) != NULL) {
        put_expansion(job, directive, text);
    } else if (conversion == 'F') {
        put_date(job, directive);
    } else if (conversion == 'z') {
        put_offset(job, directive);
    } else {
        return false;
    }
    return true;
}

/* From just after the %, returns the index of the conversion. */
static size_t read_directive(const struct job *job, size_t index, struct directive *directive)
{
    wchar_t next;
    for (; (next = format_at(job, index)) != '\0' && wcschr(L"-_0+^#", next) != NULL; index++) {
        directive->raises_case |= next == '^';
        directive->swaps_case |= next == '#';
        directive->padding = next == '^' || next == '#' ? directive->padding : (char)next;
    }
    for (; (next = format_at(job, index)) >= '0' && next <= '9'; index++) {
        directive->width = MIN((directive->width * 10) + (next - '0'), INT_MAX);
    }
    /* No locale here has eras, or digits of its own. */
    index += next == 'E' || next == 'O';
    directive->conversion = format_at(job, index);
    return index;
}

static size_t run(struct job job)
{
    for (size_t index = 0; format_at(&job, index) != '\0'; index++) {
        struct directive directive = {0};
        size_t end =
            format_at(&job, index) == '%' ? read_directive(&job, index + 1, &directive) : 0;
        if (end != 0 && put_conversion(&job, &directive)) {
            index = end;
        } else {
            put(&job, format_at(&job, index), 1);
        }
    }
    size_t length = job.length;
    if (length >= job.capacity) {
        return 0;
    }
    put(&job, '\0', 1);
    return length;
}

size_t strftime(char *restrict text, size_t capacity, const char *restrict format,
                const struct tm *restrict date)
{
    return run((struct job){format, text, capacity, .date = date});
}

size_t wcsftime(wchar_t *restrict text, size_t capacity, const wchar_t *restrict format,
                const struct tm *restrict date)
{
    return run((struct job){format, text, capacity, .is_wide = true, .date = date});
}

size_t strftime_l(char *restrict text, size_t capacity, const char *restrict format,
                  const struct tm *restrict date, locale_t)
{
    return strftime(text, capacity, format, date);
}

size_t wcsftime_l(wchar_t *restrict text, size_t capacity, const wchar_t *restrict format,
                  const struct tm *restrict date, locale_t)
{
    return wcsftime(text, capacity, format, date);
}
