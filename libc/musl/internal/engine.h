/*
 * musl's engines, which format and scan text. Each works on a window of bytes, and calls a function
 * when that runs out. libc/stdio puts a stream, a string or a descriptor behind the window.
 * The members that the engines use have musl's names.
 */
#ifndef MUSL_ENGINE_H
#define MUSL_ENGINE_H

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <wchar.h>

#define F_ERR 32

struct engine {
    unsigned flags; /* F_ERR, once the output has failed */
    void *cookie;

    unsigned char *wpos, *wend, *wbase;
    /* Takes the bytes that the window has no room for. */
    void (*write)(struct engine *, const unsigned char *bytes, size_t size);
    void (*write_wide)(struct engine *, wchar_t);

    unsigned char *rpos, *rend;
    /* Moves the window on, and takes its first byte. Returns zero at the end of the input. */
    size_t (*read)(struct engine *, unsigned char *first, size_t one);
    wint_t wide; /* for wide input, the window is one byte, which stands for this character */

    /* For the engines alone, but they take a `buf_size` of zero as a call to buffer the output. */
    unsigned char *buf, *shend;
    size_t buf_size;
    off_t shlim, shcnt;
    int lock;
};

int __engine_print(struct engine *, const char *format, va_list);
int __engine_print_wide(struct engine *, const wchar_t *format, va_list);
int __engine_scan(struct engine *, const char *format, va_list);
int __engine_scan_wide(struct engine *, const wchar_t *format, va_list);

/* The wide engines hand each number to the narrow ones. */
int __engine_print_number(struct engine *, const char *format, ...);
int __engine_scan_number(struct engine *, const char *format, ...);

/* strtod's short cut. It takes most numbers, and does nothing if it returns false. */
bool __parse_short_decimal(const char *text, char **end, double *result);

#endif
