/*
 * scanf, narrow and wide, from strings and from streams. No number breaks off, as "1e+" does: C
 * says that such a one fails to match, where glibc takes what it can.
 */
#include "cases.h"

#include <stdarg.h>

#define MOST_FIELDS 3

struct field {
    enum {
        BYTES,
        WIDE,
        REAL
    } kind;
    enum precision precision;
    union {
        char bytes[TEXT_SIZE];
        wchar_t wide[TEXT_SIZE];
        float single;
        double twice;
        long double extended;
    };
};

static void add_integer(char input[TEXT_SIZE], char format[TEXT_SIZE])
{
    char conversion = letter_of("diouxX");
    const char *spelling = strchr("du", conversion) ? "%lu"
                           : conversion == 'o'      ? "%lo"
                           : conversion == 'i'      ? ONE_OF("%lu", "0%lo", "0x%lx")
                                                    : ONE_OF("%lx", "0X%lX");
    append(input, "%s", ONE_OF("", "", "-", "+"));
    append(input, spelling, any_integer() >> 1);
    if (one_in(4) && strchr("duo", conversion)) {
        append(format, "%ld", between(2, 9));
    }
    append(format, "%s", ONE_OF("", "hh", "h", "l", "ll", "j", "z", "t"));
    append(format, "%c", conversion);
}

static void add_text(char input[TEXT_SIZE], char format[TEXT_SIZE], struct field *field)
{
    field->kind = one_in(2) ? WIDE : BYTES;
    const char *conversion = ONE_OF("s", "s", "c", "[a-f]", "[^,x ]", "[]a-c-]", "[^]b]");
    size_t length = below(8) + 1;
    bool is_in_ascii = field->kind == BYTES || conversion[0] == '[';
    for (size_t left = length; left > 0; left--) {
        append(input, "%lc", is_in_ascii ? letter_of("abcdefxyz]-") : any_character() | 1);
    }
    if (one_in(2)) {
        append(format, "%zu", below(length) + 1);
    }
    append(format, "%s%s", field->kind == WIDE ? "l" : "", conversion);
}

static void add_field(char input[TEXT_SIZE], char format[TEXT_SIZE], struct field *field)
{
    append(input, "%s", ONE_OF("", "", " ", "\n\t"));
    size_t kind = below(3);
    if (kind == 0) {
        add_integer(input, format);
    } else if (kind == 1) {
        add_text(input, format, field);
    } else {
        char number[TEXT_SIZE];
        field->kind = REAL;
        field->precision = below(PRECISIONS);
        do {
            number[0] = '\0';
            append_real_number(number, field->precision, true);
        } while (strlen(number) > TEXT_SIZE / 4);
        append(input, "%s", number);
        append(format, "%s%c", (const char *[]){"", "l", "L"}[field->precision],
               letter_of("aefgEG"));
    }
}

static int scan(size_t way, const char *input, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int count;
    if (way < 2) {
        count = vsscanf(exact(input), exact(format), arguments);
    } else if (way == 2) {
        count = vswscanf(widened(input), widened(format), arguments);
    } else {
        /* A small buffer, so that the fields cross its end. */
        char buffer[7];
        FILE *stream = fmemopen((char *)exact(input), strlen(input), "r");
        setvbuf(stream, buffer, _IOFBF, sizeof buffer);
        count = vfscanf(stream, exact(format), arguments);
        printf(" next %d", count > 0 ? getc(stream) : 0);
        fclose(stream);
    }
    va_end(arguments);
    return count;
}

static void show_field(const struct field *field)
{
    if (field->kind == REAL) {
        show_parsed(field->precision == FLOAT    ? field->single
                    : field->precision == DOUBLE ? field->twice
                                                 : field->extended,
                    field->precision);
    } else if (field->kind == WIDE) {
        show_wide(field->wide, wcslen(field->wide));
    } else {
        show_bytes(field->bytes, sizeof(long) + strlen(field->bytes + sizeof(long)));
    }
}

void scan_case(void)
{
    char input[TEXT_SIZE] = "";
    char format[TEXT_SIZE] = "";
    struct field fields[MOST_FIELDS + 1] = {0};
    size_t count = below(MOST_FIELDS) + 1;
    bool is_numbered = one_in(4);
    for (size_t index = 0; index < count; index++) {
        append(format, is_numbered ? "%%%zu$" : "%%", index + 1);
        add_field(input, format, &fields[index]);
        /* Whatever is left of a field, or a wrong separator, ends the scan. */
        append(input, "%s",
               index + 1 < count || one_in(2) ? ONE_OF(" ;%", " ;%", " ; %", " ?") : "");
        append(format, " ;%%%%");
    }
    append(format, is_numbered ? "%%%zu$n" : "%%n", count + 1);
    size_t way = below(4);
    printf("%zu", way);
    show_text(input);
    show_text(format);
    fputs(" =>", stdout);
    printf(" %d", scan(way, input, format, fields[0].bytes, fields[1].bytes, fields[2].bytes,
                       fields[3].bytes));
    for (size_t index = 0; index <= count; index++) {
        show_field(&fields[index]);
    }
}
