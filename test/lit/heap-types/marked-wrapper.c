// A caller of a function that is marked RIFFLE_ALLOCATOR must supply a type, and no other need.
// RUN: %heap_types -fsyntax-only -Xclang -verify %s
#include <riffle/annotations.h>

RIFFLE_ALLOCATOR void *allocate(long size);
void *look_up(long key);

void *untyped;
long *typed;

void use(long size)
{
    typed = allocate(size);
    untyped = look_up(size);
    untyped = allocate(size); // expected-error {{it has no type}}
}
