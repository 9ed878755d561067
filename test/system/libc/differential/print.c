/* printf, narrow and wide, to strings and to streams. */
#include "cases.h"

#include <float.h>
#include <math.h>
#include <stdarg.h>

#define OUTPUT_SIZE 6000

static void print_to_stream(bool is_wide, const char *format, va_list arguments)
{
    char *text = NULL;
    wchar_t *wide = NULL;
    size_t length = 0;
    FILE *stream = is_wide ? open_wmemstream(&wide, &length) : open_memstream(&text, &length);
    printf(" %d", is_wide ? vfwprintf(stream, widened(format), arguments)
                          : vfprintf(stream, format, arguments));
    fclose(stream);
    is_wide ? show_wide(wide, length) : show_bytes(text, length);
    free(text);
    free(wide);
}

static void print(const char *format, ...)
{
    static char text[OUTPUT_SIZE];
    static wchar_t wide[OUTPUT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    size_t way = below(6);
    size_t room = one_in(4) ? below(12) + 1 : OUTPUT_SIZE;
    printf(" %zu %zu", way, room);
    show_text(format);
    fputs(" =>", stdout);
    if (way < 2) {
        print_to_stream(way == 0, exact(format), arguments);
    } else if (way == 2) {
        int length = vswprintf(wide, room, widened(format), arguments);
        printf(" %d", length);
        show_wide(wide, length < 0 ? 0 : (size_t)length + 1);
    } else {
        printf(" %d", vsnprintf(text, room, exact(format), arguments));
        show_text(text);
    }
    va_end(arguments);
}

/* The format takes a width, a precision and a value, or skips the first two with no output. */
static void make_format(char format[TEXT_SIZE], const char *flags, bool has_precision,
                        const char *size, char conversion)
{
    bool is_numbered = one_in(4);
    size_t width = below(3);
    size_t precision = has_precision ? below(4) : 0;
    append(format, "%s", ONE_OF("", "", "a ", "%%", "\xe2\x82\xac"));
    if (is_numbered) {
        append(format, "%%2$.0d%%1$.0d%%3$");
    } else {
        append(format, "%s%%", width == 2 && precision == 3 ? "" : "%d %d ");
    }
    /* glibc puts zeros on the right if a numbered argument makes the width negative. */
    append_letters(format, is_numbered && width == 2 ? "-" : flags, below(4));
    bool takes_both = is_numbered || (width == 2 && precision == 3);
    if (width == 2 && takes_both) {
        append(format, is_numbered ? "*1$" : "*");
    } else if (width > 0) {
        append(format, "%ld", between(1, 40));
    }
    if (precision == 3 && takes_both) {
        append(format, is_numbered ? ".*2$" : ".*");
    } else if (precision > 0) {
        append(format, one_in(10) ? "." : ".%ld", between(0, one_in(8) ? 120 : 20));
    }
    append(format, "%s%c", size, conversion);
    append(format, "%s", ONE_OF("", "", "|", " %%"));
}

static void print_integer(char format[TEXT_SIZE], int width, int precision)
{
    char conversion = letter_of("diouxX");
    const char *size = ONE_OF("", "", "hh", "h", "l", "ll", "j", "z", "t");
    uint64_t value = one_in(10) ? 0 : any_integer();
    make_format(format, strchr("diu", conversion) ? "-+ 0'" : "-+ 0#", true, size, conversion);
    printf(" %lx", value);
    if (size[0] == '\0' || size[0] == 'h') {
        print(format, width, precision, (int)value);
    } else {
        print(format, width, precision, value);
    }
}

static void print_real(char format[TEXT_SIZE], int width, int precision)
{
    char conversion = letter_of("aAeEfFgGgf");
    /* glibc starts a long double's hexadecimal digits with 8 to f, and a subnormal's with 0. */
    bool is_hexadecimal = conversion == 'a' || conversion == 'A';
    bool is_long = !is_hexadecimal && one_in(4);
    long double value =
        one_in(4) ? between(-99999, 99999) / 64.0 : any_real(is_long ? LONG_DOUBLE : DOUBLE);
    value = is_hexadecimal && value != 0 && fabsl(value) < DBL_MIN ? DBL_MIN : value;
    /* With # and a carry into a new digit, glibc's %g drops zeros. */
    bool is_general = conversion == 'g' || conversion == 'G';
    make_format(format, is_general ? "-+ 0" : "-+ 0#", true, is_long ? "L" : ONE_OF("", "l"),
                conversion);
    show_real(value);
    if (is_long) {
        print(format, width, precision, value);
    } else {
        print(format, width, precision, (double)value);
    }
}

static void print_text(char format[TEXT_SIZE], int width, int precision)
{
    char text[TEXT_SIZE] = "";
    bool is_wide = one_in(2);
    for (size_t left = below(12); left > 0; left--) {
        append(text, "%lc", is_wide ? any_character() : (wchar_t)between(' ', '~'));
    }
    show_text(text);
    bool is_character = one_in(3) && text[0] != '\0';
    make_format(format, "-", !is_character, is_wide ? "l" : "", is_character ? 'c' : 's');
    if (is_character) {
        print(format, width, precision, is_wide ? widened(text)[0] : text[0]);
    } else {
        print(format, width, precision, is_wide ? (const void *)widened(text) : exact(text));
    }
}

static void print_others(char format[TEXT_SIZE], int width, int precision)
{
    if (one_in(2)) {
        make_format(format, "-", false, "", 'p');
        print(format, width, precision, (void *)(any_integer() | 1));
        return;
    }
    int count = 0;
    size_t first = below(11);
    for (size_t index = 0; index < 11; index++) {
        append(format, "%%%zu$d", ((first + index) % 11) + 1);
    }
    append(format, "%%12$n.");
    print(format, 1, 2, 3, 4, 5, 6, 7, 8, 9, width, precision, &count);
}

void print_case(void)
{
    static void (*const kinds[])(char *, int, int) = {
        print_integer, print_integer, print_real, print_real, print_real, print_text, print_others};
    char format[TEXT_SIZE] = "";
    int width = (int)between(-30, 30);
    int precision = (int)between(-3, 30);
    printf("%d %d", width, precision);
    kinds[below(COUNT_OF(kinds))](format, width, precision);
}
