// A side file can say that a function is a wrapper, or allocates for one instance.
// RUN: %heap_types -fsyntax-only -Xclang -verify=bare %s
// RUN: printf 'version 1\nfunction wrap* allocator\nfunction scratch instance\n' > %t.state
// RUN: %heap_types -fsyntax-only -fplugin-arg-riffle_heap_types-side-file=%t.state %s
#include <stdlib.h>

void *kept;

void *wrapper(size_t size)
{
    return malloc(size); // bare-error {{it has no type}}
}

void scratch(size_t size)
{
    kept = malloc(size); // bare-error {{it has no type}}
}
