// An allocation is typed after its call, so a musttail call can pass one on, but not type it.
// RUN: %heap_types -fsyntax-only -Xclang -verify %s
#include <riffle/annotations.h>

RIFFLE_ALLOCATOR void *allocate(long size);

RIFFLE_ALLOCATOR void *passes_on(long size)
{
    __attribute__((musttail)) return allocate(size);
}

void *types(long count)
{
    // expected-error@+1 {{a musttail call can't give it its type}}
    __attribute__((musttail)) return allocate(count * sizeof(char *));
}
