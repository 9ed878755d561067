/*
 * The stack protector's canary. A protected function keeps a copy between its buffers and its
 * return address, and calls __stack_chk_fail if that has changed by the time it returns.
 */
#ifndef RIFFLE_CANARY_H
#define RIFFLE_CANARY_H

#include <stdint.h>

/* The first byte is zero, so that no string routine can read past it or write it back. */
#define CANARY_RANDOM_BITS (~(uintptr_t)0xff)

extern uintptr_t __stack_chk_guard;

_Noreturn void __stack_chk_fail(void);

/* Gives this process a new canary. No protected function that is running may return afterwards. */
void __canary_draw(void);

#endif
