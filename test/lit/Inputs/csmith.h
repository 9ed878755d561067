/* Included first: a Csmith program's only output is its checksum, which goes to start.c's show. */
#include <stdarg.h>
#include <stdio.h>

void show(const char *label, long value);

static int show_checksum(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    show("checksum", va_arg(arguments, unsigned));
    va_end(arguments);
    return 0;
}

#define printf show_checksum
