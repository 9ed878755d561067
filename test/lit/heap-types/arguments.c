// The plugin does nothing until it is turned on, and a bad argument is an error that names it.
// RUN: %clang_plugin -fsyntax-only %s
// RUN: not %heap_types -fsyntax-only %s 2>&1 | FileCheck %s --check-prefix=ON
// RUN: not %heap_types -fsyntax-only -fplugin-arg-riffle_heap_types-of %s 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// RUN: not %heap_types -fsyntax-only -fplugin-arg-riffle_heap_types-side-file=%t.absent %s 2>&1 | FileCheck %s --check-prefix=ABSENT
// ON: error: can't migrate this allocation
// UNKNOWN: error: unknown argument of
// ABSENT: error: '{{.*}}.absent': No such file
#include <stdlib.h>

void *untyped(size_t size)
{
    return malloc(size);
}
