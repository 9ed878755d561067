/*
 * How an object was made, which says how it must be released. C++'s operators use the heap through
 * these functions. They are part of the C++ library, so a change to this file rebuilds that.
 */
#ifndef LIBC_HEAP_FAMILY_H
#define LIBC_HEAP_FAMILY_H

#include <stdbool.h>
#include <stddef.h>

enum heap_family {
    FAMILY_MALLOC,
    FAMILY_NEW,
    FAMILY_NEW_ARRAY,
    FAMILY_COUNT,
};

#define HEAP_SIZE_UNTOLD ((size_t)-1)

/* The rest may be used only if this holds: not under `heap=plain`, nor with another malloc. */
bool __heap_tells_families(void);

/* `alignment` is a power of two, or zero for malloc's. */
void *__heap_new(enum heap_family family, size_t alignment, size_t size);

/* Reports an object of another family or size, and ends the program. */
void __heap_delete(enum heap_family family, void *object, size_t size);

#endif
