#include <riffle/format.h>
#include <stdbool.h>
#include <stdint.h>

#define MAX_DIGITS 20

struct output {
    char *text;
    size_t length;
    size_t capacity;
};

struct conversion {
    size_t width;
    size_t precision;
    char padding;
    bool is_long;
};

static __attribute__((noinline)) void put(struct output *output, char character)
{
    if (output->length < output->capacity) {
        output->text[output->length++] = character;
    }
}

static void put_string(struct output *output, const char *string, size_t limit)
{
    for (size_t i = 0; i < limit && string[i] != '\0'; i++) {
        put(output, string[i]);
    }
}

static void put_number(struct output *output, uint64_t number, unsigned base,
                       const struct conversion *conversion)
{
    char digits[MAX_DIGITS];
    size_t count = 0;

    do {
        digits[count++] = "0123456789abcdef"[number % base];
        number /= base;
    } while (number != 0);
    for (size_t i = count; i < conversion->width; i++) {
        put(output, conversion->padding);
    }
    while (count > 0) {
        put(output, digits[--count]);
    }
}

/* Reads what stands between the `%` and the conversion's letter. */
static const char *parse(const char *format, struct conversion *conversion, va_list *arguments)
{
    *conversion = (struct conversion){.precision = SIZE_MAX, .padding = *format == '0' ? '0' : ' '};
    for (; *format >= '0' && *format <= '9'; format++) {
        conversion->width = conversion->width * 10 + (size_t)(*format - '0');
    }
    if (format[0] == '.' && format[1] == '*') {
        conversion->precision = (size_t)va_arg(*arguments, int);
        format += 2;
    }
    for (; *format == 'l' || *format == 'z'; format++) {
        conversion->is_long = true;
    }
    return format;
}

static void convert(struct output *output, char letter, const struct conversion *conversion,
                    va_list *arguments)
{
    if (letter == 's') {
        put_string(output, va_arg(*arguments, const char *), conversion->precision);
    } else if (letter == 'c') {
        put(output, (char)va_arg(*arguments, int));
    } else if (letter == 'd') {
        int64_t number = conversion->is_long ? va_arg(*arguments, long) : va_arg(*arguments, int);
        if (number < 0) {
            put(output, '-');
        }
        put_number(output, number < 0 ? -(uint64_t)number : (uint64_t)number, 10, conversion);
    } else if (letter == 'u' || letter == 'x') {
        uint64_t number =
            conversion->is_long ? va_arg(*arguments, unsigned long) : va_arg(*arguments, unsigned);
        put_number(output, number, letter == 'u' ? 10 : 16, conversion);
    } else {
        put(output, letter);
    }
}

size_t format_text_list(char *text, size_t size, const char *format, va_list arguments)
{
    struct output output = {.text = text, .capacity = size - 1};
    va_list rest;

    va_copy(rest, arguments);
    for (; *format != '\0'; format++) {
        if (*format != '%') {
            put(&output, *format);
            continue;
        }
        struct conversion conversion;
        format = parse(format + 1, &conversion, &rest);
        if (*format == '\0') {
            break;
        }
        convert(&output, *format, &conversion, &rest);
    }
    va_end(rest);
    text[output.length] = '\0';
    return output.length;
}

size_t format_text(char *text, size_t size, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    size_t length = format_text_list(text, size, format, arguments);
    va_end(arguments);
    return length;
}
