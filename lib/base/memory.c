/*
 * The memory and string routines that the kernel, components and programs share. None touches a
 * byte outside its arguments, because heap bounds are exact to the byte. They move words through
 * general registers: the kernel has no others, and the emulator's string instructions are slow on
 * bounded pages. A ragged end is covered by a last word that overlaps the one before it.
 */
#include <stddef.h>
#include <stdint.h>

/* Otherwise the optimizer would turn these loops into calls to themselves. */
#define ROUTINE __attribute__((no_builtin))
#define HELPER  static inline __attribute__((always_inline, no_builtin))

typedef uint64_t __attribute__((aligned(1), may_alias)) word_t;
typedef uint32_t __attribute__((aligned(1), may_alias)) half_t;

#define WORD       sizeof(uint64_t)
#define HALF       sizeof(uint32_t)
#define BLOCK      (8 * WORD)
#define EVERY_BYTE 0x0101010101010101UL

#define WORD_AT(bytes) (*(word_t *)(bytes))
#define HALF_AT(bytes) (*(half_t *)(bytes))

/* Copies at most two words. Every load comes before every store, so the ranges may overlap. */
HELPER void copy_short(uint8_t *to, const uint8_t *from, size_t size)
{
    if (size >= WORD) {
        uint64_t first = WORD_AT(from);
        uint64_t last = WORD_AT(from + size - WORD);
        WORD_AT(to) = first;
        WORD_AT(to + size - WORD) = last;
    } else if (size >= HALF) {
        uint32_t first = HALF_AT(from);
        uint32_t last = HALF_AT(from + size - HALF);
        HALF_AT(to) = first;
        HALF_AT(to + size - HALF) = last;
    } else if (size > 0) {
        uint8_t first = from[0];
        uint8_t middle = from[size / 2];
        uint8_t last = from[size - 1];
        to[0] = first;
        to[size / 2] = middle;
        to[size - 1] = last;
    }
}

/* Copies more than a word. `to` may overlap `from` if it is the lower. */
HELPER void copy_upward(uint8_t *to, const uint8_t *from, size_t size)
{
    uint64_t last = WORD_AT(from + size - WORD);
    uint8_t *last_place = to + size - WORD;
    for (; size > BLOCK; size -= BLOCK, to += BLOCK, from += BLOCK) {
#pragma GCC unroll 8
        for (size_t offset = 0; offset < BLOCK; offset += WORD) {
            WORD_AT(to + offset) = WORD_AT(from + offset);
        }
    }
#pragma GCC unroll 1
    for (; to < last_place; to += WORD, from += WORD) {
        WORD_AT(to) = WORD_AT(from);
    }
    WORD_AT(last_place) = last;
}

/* Copies more than a word. `to` may overlap `from` if it is the higher. */
HELPER void copy_downward(uint8_t *to, const uint8_t *from, size_t size)
{
    uint64_t first = WORD_AT(from);
    for (; size > BLOCK; size -= BLOCK) {
#pragma GCC unroll 8
        for (size_t offset = WORD; offset <= BLOCK; offset += WORD) {
            WORD_AT(to + size - offset) = WORD_AT(from + size - offset);
        }
    }
#pragma GCC unroll 1
    for (; size > WORD; size -= WORD) {
        WORD_AT(to + size - WORD) = WORD_AT(from + size - WORD);
    }
    WORD_AT(to) = first;
}

ROUTINE void *memcpy(void *to, const void *from, size_t size)
{
    if (size <= 2 * WORD) {
        copy_short(to, from, size);
    } else {
        copy_upward(to, from, size);
    }
    return to;
}

ROUTINE void *memmove(void *to, const void *from, size_t size)
{
    if (size <= 2 * WORD) {
        copy_short(to, from, size);
    } else if ((uintptr_t)to - (uintptr_t)from >= size) {
        copy_upward(to, from, size);
    } else {
        copy_downward(to, from, size);
    }
    return to;
}

/* Fills a word or more. */
HELPER void fill_long(uint8_t *to, uint64_t pattern, size_t size)
{
    uint8_t *last_place = to + size - WORD;
    for (; size > BLOCK; size -= BLOCK, to += BLOCK) {
#pragma GCC unroll 8
        for (size_t offset = 0; offset < BLOCK; offset += WORD) {
            WORD_AT(to + offset) = pattern;
        }
    }
#pragma GCC unroll 1
    for (; to < last_place; to += WORD) {
        WORD_AT(to) = pattern;
    }
    WORD_AT(last_place) = pattern;
}

ROUTINE void *memset(void *memory, int value, size_t size)
{
    uint8_t *to = memory;
    uint64_t pattern = (uint8_t)value * EVERY_BYTE;
    if (size >= WORD) {
        fill_long(to, pattern, size);
    } else if (size >= HALF) {
        HALF_AT(to) = (uint32_t)pattern;
        HALF_AT(to + size - HALF) = (uint32_t)pattern;
    } else if (size > 0) {
        to[0] = (uint8_t)value;
        to[size / 2] = (uint8_t)value;
        to[size - 1] = (uint8_t)value;
    }
    return memory;
}

ROUTINE int memcmp(const void *first, const void *second, size_t size)
{
    const uint8_t *left = first;
    const uint8_t *right = second;
    for (; size >= WORD; size -= WORD, left += WORD, right += WORD) {
        if (WORD_AT(left) != WORD_AT(right)) {
            return __builtin_bswap64(WORD_AT(left)) < __builtin_bswap64(WORD_AT(right)) ? -1 : 1;
        }
    }
    for (size_t index = 0; index < size; index++) {
        if (left[index] != right[index]) {
            return left[index] - right[index];
        }
    }
    return 0;
}

/* A string's end is unknown until it is read, so these two must go a byte at a time. */
ROUTINE size_t strlen(const char *text)
{
    size_t length = 0;
    while (text[length] != '\0') {
        length++;
    }
    return length;
}

ROUTINE int strcmp(const char *first, const char *second)
{
    size_t index = 0;
    while (first[index] == second[index] && first[index] != '\0') {
        index++;
    }
    return (uint8_t)first[index] - (uint8_t)second[index];
}
