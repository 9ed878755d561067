// A static function is not taken for a wrapper once it has callers, since they went untyped.
// RUN: %heap_types -fsyntax-only -Xclang -verify %s
#include <stdlib.h>

static void *wrapper(size_t size);

long *caller(void)
{
    return wrapper(8);
}

static void *wrapper(size_t size)
{
    return malloc(size); // expected-error {{mark the prototype of a wrapper RIFFLE_ALLOCATOR}}
}
