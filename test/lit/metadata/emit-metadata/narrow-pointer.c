// An integer that is too narrow for an address can't be marked as one.
// RUN: %compile -c %s -o %t.o && not %describe %t.o 2>&1 | FileCheck %s
#include <riffle/annotations.h>

// CHECK: narrow-pointer.c:[[@LINE+1]]: can't migrate 'handle': RIFFLE_POINTER needs a 64-bit integer
unsigned handle RIFFLE_POINTER;
