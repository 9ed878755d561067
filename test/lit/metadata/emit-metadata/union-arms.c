// Each member of a tagged union needs a value of its selector, and the value must be known.
// RUN: %compile -DMARK='RIFFLE_WHEN(kind, NUMBER)' -c %s -o %t.o && %describe %t.o -o /dev/null
// RUN: %compile -DMARK= -c %s -o %t.o && not %describe %t.o 2>&1 | FileCheck %s --check-prefix=BARE
// RUN: %compile -DMARK='RIFFLE_WHEN(kind, NUMBR)' -c %s -o %t.o && not %describe %t.o 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// BARE: can't migrate 'value.as.number': each member of a tagged union needs RIFFLE_WHEN
// UNKNOWN: can't migrate 'value.as.number': 'NUMBR' is neither a number nor one known enumerator
#include <riffle/annotations.h>

struct {
    enum { TEXT, NUMBER } kind;
    union {
        char *text RIFFLE_WHEN(kind, TEXT);
        long number MARK;
    } as;
} value;
