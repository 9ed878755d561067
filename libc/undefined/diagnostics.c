/* Spells a failed check's values, and prints its report. */
#include "undefined.h"

#include "libc/report/report.h"

#include <errno.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LINE_REPORTED UINT32_MAX
#define KIND_INTEGER  0
#define KIND_FLOAT    1
#define WORD_BITS     64
#define WIDEST        128

unsigned __undefined_width(const struct type *type)
{
    return type->kind == KIND_INTEGER ? 1U << (type->details >> 1) : type->details;
}

bool __undefined_is_signed(const struct type *type)
{
    return type->kind == KIND_INTEGER && (type->details & 1) != 0;
}

/* With its sign extended. */
static unsigned __int128 integer(const struct type *type, operand_t value)
{
    unsigned width = __undefined_width(type);
    unsigned __int128 bits = value;
    if (width > WORD_BITS) {
        memcpy(&bits, (const void *)value, sizeof bits);
        return bits;
    }
    bits <<= WIDEST - width;
    return __undefined_is_signed(type) ? (unsigned __int128)((__int128)bits >> (WIDEST - width))
                                       : bits >> (WIDEST - width);
}

bool __undefined_is_negative(const struct type *type, operand_t value)
{
    return __undefined_is_signed(type) && (__int128)integer(type, value) < 0;
}

unsigned __int128 __undefined_magnitude(const struct type *type, operand_t value)
{
    return __undefined_is_negative(type, value) ? -integer(type, value) : integer(type, value);
}

static long double real(const struct type *type, operand_t value)
{
    union {
        operand_t bits;
        float narrow;
        double wide;
    } number = {.bits = value};
    unsigned width = __undefined_width(type);
    if (width > WORD_BITS) {
        return *(const long double *)value;
    }
    return width == WORD_BITS ? number.wide : number.narrow;
}

struct spelling __undefined_spell(const struct type *type, operand_t value)
{
    struct spelling result = {"<unknown>"};
    if (type->kind == KIND_FLOAT) {
        (void)snprintf(result.text, sizeof result.text, "%Lg", real(type, value));
    } else if (type->kind == KIND_INTEGER && __undefined_magnitude(type, value) <= UINT64_MAX) {
        (void)snprintf(result.text, sizeof result.text, "%s%lu",
                       __undefined_is_negative(type, value) ? "-" : "",
                       (uint64_t)__undefined_magnitude(type, value));
    } else if (type->kind == KIND_INTEGER) {
        (void)snprintf(result.text, sizeof result.text, "0x%016lx%016lx",
                       (uint64_t)(integer(type, value) >> WORD_BITS),
                       (uint64_t)integer(type, value));
    }
    return result;
}

static bool is_asked_for(const char *setting)
{
    const char *options = getenv("UBSAN_OPTIONS");
    const char *found = options != NULL ? strstr(options, setting) : NULL;
    return found != NULL && (found[strlen(setting)] == '1' || found[strlen(setting)] == 't');
}

void __undefined_stop(void)
{
    if (is_asked_for("abort_on_error=")) {
        abort();
    }
    _exit(EXIT_FAILURE);
}

void __undefined_report(struct location *location, const char *format, ...)
{
    uint32_t line = atomic_exchange(&location->line, LINE_REPORTED);
    if (line == LINE_REPORTED) {
        return;
    }
    int error = errno;
    char what[REPORT_LINE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(what, sizeof what, format, arguments);
    va_end(arguments);
    (void)dprintf(STDERR_FILENO, "%s:%u:%u: runtime error: %s\n",
                  location->file != NULL ? location->file : "<unknown>", line, location->column,
                  what);
    if (is_asked_for("print_stacktrace=")) {
        __report_begin(PROGRAM_GOES_ON);
        __report_callers(__builtin_frame_address(0));
        __report_end();
    }
    if (is_asked_for("halt_on_error=")) {
        __undefined_stop();
    }
    errno = error;
}
