// The optimizer leaves variables as they were declared, and the metadata lists every one of them,
// but only those functions and constants to which a pointer may be stored.
// RUN: %compile -c %s -o %t.o
// RUN: %describe %t.o | opt -O2 -S | FileCheck %s
// RUN: %describe %t.o | grep ^@riffle_metadata > %t.table
// RUN: FileCheck %s --check-prefix=LISTED < %t.table
// RUN: FileCheck %s --check-prefix=UNLISTED < %t.table
// UNLISTED-NOT: @{{only_called|only_read|own|\.str\.1}} to

// Without the pass, it shrinks one, splits one and deletes one.
// RUN: clang -O2 -I%root/interfaces -S -emit-llvm %s -o - | FileCheck %s --check-prefix=FREE
// FREE-NOT: @never_read =
// FREE-DAG: @two_valued = {{.*}} i1
// FREE-DAG: @pair.0 =
#include <riffle/annotations.h>

// CHECK-DAG: @two_valued = internal global i64 0
// CHECK-DAG: @pair = internal global %struct.anon zeroinitializer
// CHECK-DAG: @never_read = internal global i32 0
// CHECK-DAG: @riffle_metadata = hidden constant
static long two_valued;
static struct {
    int left;
    int right;
} pair;
static int never_read;
static int own RIFFLE_INSTANCE;
static const char only_read[] = "0123456789";

// A pointer past its end must not be a pointer to its neighbour.
// CHECK-DAG: @buffer = internal global <{ [16 x i8], i8 }>
static char buffer[16];

static __attribute__((noinline)) int only_called(const char *text, int index)
{
    return text[index];
}

static void handler(void)
{
    two_valued = 77;
}

// LISTED-DAG: ptr @two_valued to
// LISTED-DAG: ptr @pair to
// LISTED-DAG: ptr @never_read to
// LISTED-DAG: ptr @handler to
// LISTED-DAG: ptr @.str to
long step(int value, void (**callback)(void), const char **texts)
{
    *callback = handler;
    texts[0] = "stored";
    texts[1] = buffer + sizeof buffer;
    never_read = value;
    pair.left += only_read[value] + only_called("printed", value) + own++;
    pair.right += only_called(texts[2], value);
    return two_valued + pair.left + pair.right;
}
