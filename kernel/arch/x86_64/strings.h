/*
 * Long copies and fills, by the string instructions, which move whole cache lines. Each way into
 * the kernel clears the direction flag.
 */
#ifndef KERNEL_ARCH_STRINGS_H
#define KERNEL_ARCH_STRINGS_H

#include "kernel/types.h"
#include <string.h>

#define SHORTEST_STRING 256 /* in bytes; below this, starting one takes longer than a loop */

static inline __attribute__((always_inline)) void copy_bytes(void *to, const void *from,
                                                             uint64_t size)
{
    if (size >= SHORTEST_STRING) {
        uint64_t words = size / sizeof(uint64_t);
        __asm__ volatile("rep movsq" : "+D"(to), "+S"(from), "+c"(words) : : "memory");
        size %= sizeof(uint64_t);
    }
    if (size != 0) {
        memcpy(to, from, size);
    }
}

static inline __attribute__((always_inline)) void zero_page(void *page)
{
    uint64_t words = PAGE_BYTES / sizeof(uint64_t);

    __asm__ volatile("rep stosq" : "+D"(page), "+c"(words) : "a"(0UL) : "memory");
}

#endif
