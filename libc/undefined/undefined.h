/*
 * The run-time side of -fsanitize=undefined. Clang calls a handler with a record that describes the
 * check, and with the values that failed it. The records' layouts and the handlers' names are LLVM
 * 19's.
 */
#ifndef UNDEFINED_UNDEFINED_H
#define UNDEFINED_UNDEFINED_H

#include <riffle/annotations.h>
#include <stdbool.h>
#include <stdint.h>

struct RIFFLE_PINNED location {
    const char *file;
    _Atomic uint32_t line; /* LINE_REPORTED, once it has been */
    uint32_t column;
};

struct RIFFLE_PINNED type {
    uint16_t kind;
    uint16_t details; /* of an integer: twice the log of its width, plus one if it is signed */
    char name[];      /* in quotes */
};

/* A number that fits, or else its address. */
typedef uintptr_t operand_t;

struct spelling {
    char text[sizeof "0x" + 40];
};

struct spelling __undefined_spell(const struct type *type, operand_t value);
unsigned __undefined_width(const struct type *type);
bool __undefined_is_signed(const struct type *type);
bool __undefined_is_negative(const struct type *type, operand_t value);
unsigned __int128 __undefined_magnitude(const struct type *type, operand_t value);

/* Each place is reported once. Ends the program if UBSAN_OPTIONS asks for that. */
__attribute__((format(printf, 2, 3))) void __undefined_report(struct location *location,
                                                              const char *format, ...);
_Noreturn void __undefined_stop(void);

#define UNPACK(...) __VA_ARGS__

/* Defines a handler, and its twin for -fno-sanitize-recover. The body follows. */
#define HANDLER(name, parameters, arguments)                                                       \
    void __ubsan_handle_##name(UNPACK parameters);                                                 \
    void __ubsan_handle_##name##_abort(UNPACK parameters);                                         \
    void __ubsan_handle_##name##_abort(UNPACK parameters)                                          \
    {                                                                                              \
        __ubsan_handle_##name(UNPACK arguments);                                                   \
        __undefined_stop();                                                                        \
    }                                                                                              \
    void __ubsan_handle_##name(UNPACK parameters)

#endif
