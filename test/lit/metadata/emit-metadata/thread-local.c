// A thread-local variable is refused, unless it belongs to one instance.
// RUN: %compile -DMARK= -c %s -o %t.o && not %describe %t.o 2>&1 | FileCheck %s
// RUN: %compile -DMARK=RIFFLE_INSTANCE -c %s -o %t.o && %describe %t.o -o /dev/null
#include <riffle/annotations.h>

// CHECK: thread-local.c:[[@LINE+1]]: can't migrate 'depth': it is thread-local
_Thread_local int depth MARK;
