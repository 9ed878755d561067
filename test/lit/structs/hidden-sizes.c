// Code that counts on C's size of a struct pins it, wherever the size was kept on the way.
// RUN: for seed in 1 2 3; do SEED=$seed %build_structs %t %s | FileCheck %s && %t || exit; done
#include <assert.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define STRUCT(tag) struct tag { long tag##1, tag##2, tag##3, tag##4; }

// CHECK-DAG: "masked": {{.*}}"pinned"{{.*}}its size makes a mask (hidden-sizes.c:[[@LINE+5]],
STRUCT(masked);
static uintptr_t round_down(uintptr_t address, size_t unit)
{
    size_t low = 4 * unit - 1;
    return address & ~low;
}

// CHECK-DAG: "named": {{.*}}"pinned"{{.*}}its size makes a mask (hidden-sizes.c:[[@LINE+3]],
STRUCT(named);
enum { NAMED_SIZE = sizeof(struct named) };
static int offset_in_named(int offset) { return offset & (NAMED_SIZE - 1); }

// CHECK-DAG: "shifted": {{.*}}"pinned"{{.*}}its size makes a shift (hidden-sizes.c:[[@LINE+2]],
STRUCT(shifted);
static size_t times(size_t count, size_t size) { return count << __builtin_ctzl(size); }

// CHECK-DAG: "equal": {{.*}}"pinned"{{.*}}compared with a fixed number (hidden-sizes.c:[[@LINE+3]],
STRUCT(equal);
static size_t equal_size = sizeof(struct equal);
static int is_right(void) { return !(equal_size != 32); }

// CHECK-DAG: "checked": {{.*}}"pinned"{{.*}}compared with a fixed number (hidden-sizes.c:[[@LINE+2]])
STRUCT(checked);
typedef char check[sizeof(struct checked) == 32 ? 1 : -1];

// CHECK-DAG: "bounded": {{.*}}"pinned"{{.*}}compared with a fixed number (hidden-sizes.c:[[@LINE+2]],
STRUCT(bounded);
static int fits(size_t size) { return size <= 32; }

// CHECK-DAG: "tight": {{.*}}"pinned"{{.*}}leaves its size no room (hidden-sizes.c:[[@LINE+2]])
STRUCT(tight);
_Static_assert(sizeof(struct tight) <= 32, "");

// CHECK-DAG: "divided": {{.*}}"pinned"{{.*}}divided by a fixed number (hidden-sizes.c:[[@LINE+2]],
STRUCT(divided);
static size_t vectors(size_t size) { return size / 16; }

// CHECK-DAG: "tiled": {{.*}}"pinned"{{.*}}divided by its size (hidden-sizes.c:[[@LINE+2]],
STRUCT(tiled);
static int fills_page(size_t size) { return 4096 % size == 0; }

// CHECK-DAG: "literal": {{.*}}"pinned"{{.*}}a fixed number stands for its size (hidden-sizes.c:[[@LINE+2]])
STRUCT(literal);
static struct literal *new_literal(void) { return malloc(32); }

// CHECK-DAG: "counted": {{.*}}"pinned"{{.*}}memory whose size does not follow its own (hidden-sizes.c:[[@LINE+2]])
STRUCT(counted);
static struct counted *new_counted(size_t count) { size_t size = 32 * count; return malloc(size); }

// CHECK-DAG: "buffered": {{.*}}"pinned"{{.*}}memory whose size does not follow its own (hidden-sizes.c:[[@LINE+2]],
STRUCT(buffered);
static struct buffered *place_in(void *buffer) { return buffer; }

// CHECK-DAG: "cleared": {{.*}}"pinned"{{.*}}a length that is not its size (hidden-sizes.c:[[@LINE+2]],
STRUCT(cleared);
static void clear(void *data, size_t size) { memset(data, 0, size); }

// CHECK-DAG: "loose": {{.*}}"randomized"
STRUCT(loose);
static size_t round_up(size_t size) { return (size + 15) & ~15; }

int main(void)
{
    assert(round_down(255, sizeof(struct masked)) == 128 && offset_in_named(35) == 3);
    assert(times(3, sizeof(struct shifted)) == 3 * sizeof(struct shifted));
    assert(is_right() && fits(sizeof(struct bounded)));
    assert(vectors(sizeof(struct divided)) == 2 && fills_page(sizeof(struct tiled)));
    assert((long)(new_literal() + 1) % 16 == 0 && (long)(new_counted(2) + 1) % 16 == 0);

    _Alignas(long) char buffer[32];
    assert((long)(place_in(buffer) + 1) == (long)&buffer[32]);

    struct cleared cleared = {1, 2, 3, 4};
    clear(&cleared, 32);
    assert(cleared.cleared1 + cleared.cleared4 == 0);

    size_t size = sizeof(struct loose);
    assert(size >= 32 && size < 4096 && size != 7 && size % 8 == 0 && 4096 / size > 1);
    assert(round_up(size) >= size);
}
