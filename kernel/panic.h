/* The end: a line that starts with "panic: ", a backtrace by name, and a halt. */
#ifndef KERNEL_PANIC_H
#define KERNEL_PANIC_H

#include "kernel/types.h"

/* `instruction`, unless it is zero, is the innermost frame of the backtrace. */
_Noreturn void panic_at(uint64_t instruction, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#define panic(...) panic_at(0, __VA_ARGS__)

#endif
