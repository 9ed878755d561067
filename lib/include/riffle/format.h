/* A small snprintf for the kernel and components, which keeps stdio out of them. Freestanding. */
#ifndef RIFFLE_FORMAT_H
#define RIFFLE_FORMAT_H

#include <stdarg.h>
#include <stddef.h>

/*
 * Knows %s, %.*s, %c, %d, %u and %x, with a width, `0`, `l` and `z`. Cuts the text to fit, ends it
 * with a NUL, and returns the length that it kept. `size` is at least 1.
 */
size_t format_text(char *text, size_t size, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
size_t format_text_list(char *text, size_t size, const char *format, va_list arguments);

#endif
