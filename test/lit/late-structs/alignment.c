// Clang infers a member's alignment from its canonical offset, and would copy it by aligned moves.
// RUN: %build_late %t %s -O2 | FileCheck %s
// RUN: %placements %t
// RUN: %build_late %t %s -O0 | FileCheck %s
// RUN: %placements %t
// CHECK-DAG: "block": {{.*}}"randomized"
// CHECK-DAG: "wide": {{.*}}"randomized"
#include "expect.h"

struct __attribute__((aligned(16))) block {
    char bytes[32];
    long key;
    char mark;
};

typedef float vector __attribute__((vector_size(16)));

struct wide {
    char before;
    vector numbers;
    _Alignas(64) char line;
    short after;
};

static struct block from = {"from"};
static struct block to;
static struct wide wide;

int main(void)
{
    struct block *source = HIDDEN(&from);
    struct block *target = HIDDEN(&to);
    __builtin_memcpy(&target->bytes, &source->bytes, sizeof target->bytes);
    EXPECT(target->bytes[3] == 'm');

    struct wide *seen = HIDDEN(&wide);
    seen->numbers += 1;
    EXPECT(HIDDEN((size_t)&seen->line) % 64 == 0 && HIDDEN((size_t)&seen->after) % 2 == 0);
    return failures;
}
