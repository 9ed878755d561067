/* Showing outcomes, in words that are the same on each system. */
#include "cases.h"

#include <math.h>

/* All NaNs are alike. Any other is its sign and exponent, and its mantissa. */
void show_real(long double value)
{
    struct {
        uint64_t mantissa;
        uint16_t exponent;
    } bits;
    memcpy(&bits, &value, sizeof bits);
    if (isnan(value)) {
        fputs(" nan", stdout);
    } else {
        printf(" %x:%lx", bits.exponent, bits.mantissa);
    }
}

void show_parsed(long double value, enum precision precision)
{
    printf(" parsed %d", precision);
    show_real(value);
}

static void show_character(unsigned character)
{
    if (character >= ' ' && character <= '~') {
        putchar((int)character);
    } else {
        printf("\\%x;", character);
    }
}

void show_bytes(const char *bytes, size_t size)
{
    fputs(" \"", stdout);
    for (size_t index = 0; index < size; index++) {
        show_character((unsigned char)bytes[index]);
    }
    putchar('"');
}

void show_text(const char *text)
{
    show_bytes(text, strlen(text));
}

void show_wide(const wchar_t *text, size_t length)
{
    fputs(" L\"", stdout);
    for (size_t index = 0; index < length; index++) {
        show_character((unsigned)text[index]);
    }
    putchar('"');
}

void show_error(int error)
{
    static const struct {
        int number;
        const char *name;
    } errors[] = {{0, "-"},         {EDOM, "EDOM"},     {ERANGE, "ERANGE"},      {EINVAL, "EINVAL"},
                  {EBADF, "EBADF"}, {EILSEQ, "EILSEQ"}, {EOVERFLOW, "EOVERFLOW"}};
    const char *name = "another error";
    for (size_t index = 0; index < COUNT_OF(errors); index++) {
        name = errors[index].number == error ? errors[index].name : name;
    }
    printf(" %s", name);
}
