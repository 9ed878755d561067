// An allocation whose type can't be told is a compile error.
// RUN: %heap_types -fsyntax-only -Xclang -verify %s
#include <stdlib.h>

struct header {
    struct header *next;
};

void *kept;

void refused(size_t size)
{
    kept = malloc(size); // expected-error {{it has no type}}

    char *bytes = malloc(sizeof(struct header)); // expected-error {{kept as bytes}}
    kept = bytes;

    struct header *header = malloc(sizeof *header + size); // expected-error {{flexible array}}
    kept = header;
}

// Its callers may be in other files, which would not know to supply a type.
void *unmarked_wrapper(size_t size)
{
    return malloc(size); // expected-error {{RIFFLE_ALLOCATOR}}
}
