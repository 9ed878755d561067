// A struct is pinned if its bytes are used, by whatever way its address came there.
// RUN: for seed in 1 2 3; do SEED=$seed %build_structs %t %s | FileCheck %s && %t || exit; done
#include <assert.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define STRUCT(tag) static struct tag { long tag##1, tag##2, tag##3; } tag = {1, 2, 3}

STRUCT(hashed);
static unsigned sum(const void *data, size_t size)
{
    unsigned total = 0;
    for (const unsigned char *bytes = data; size > 0; size--) {
        // CHECK-DAG: "hashed": {{.*}}"pinned"{{.*}}indexed like an array (hidden-bytes.c:[[@LINE+1]], from hidden-bytes.c:{{[0-9]+}})
        total = total * 31 + bytes[size - 1];
    }
    return total;
}

// CHECK-DAG: "by_member": {{.*}}"pinned"{{.*}}(hidden-bytes.c:[[@LINE+3]],
STRUCT(by_member);
static struct { int unused; void *data; } box = {.data = &by_member};
static long from_box(void) { return ((long *)box.data)[1]; }

// CHECK-DAG: "by_result": {{.*}}"pinned"{{.*}}(hidden-bytes.c:[[@LINE+3]],
STRUCT(by_result);
static void *give(void) { return &by_result; }
static long from_result(void) { return ((long *)give())[1]; }

// CHECK-DAG: "by_slot": {{.*}}"pinned"{{.*}}(hidden-bytes.c:[[@LINE+3]],
STRUCT(by_slot);
static void put(void **slot) { *slot = &by_slot; }
static long from_slot(void) { void *slots[2]; put(slots + 1); return ((long *)slots[1])[1]; }

// CHECK-DAG: "by_integer": {{.*}}"pinned"{{.*}}steps through its bytes (hidden-bytes.c:[[@LINE+2]],
STRUCT(by_integer);
static long from_integer(uintptr_t tagged) { return *(long *)((tagged & ~1UL) + 8); }

// CHECK-DAG: "by_callback": {{.*}}"pinned"{{.*}}(hidden-bytes.c:[[@LINE+2]],
STRUCT(by_callback);
static long second(void *words) { return ((long *)words)[1]; }
static const struct { long (*get)(void *); } operations[] = {{second}};

// CHECK-DAG: "by_cast_callback": {{.*}}"pinned"{{.*}}(hidden-bytes.c:[[@LINE+2]],
STRUCT(by_cast_callback);
static long third(void *words, int unused) { return ((long *)words)[2]; }
static void (*generic)(void) = (void (*)(void))third;

// CHECK-DAG: "by_list": {{.*}}"pinned"{{.*}}(hidden-bytes.c:[[@LINE+2]],
STRUCT(by_list);
static long take(va_list list) { return ((long *)va_arg(list, void *))[1]; }
static long from_list(int count, ...)
{
    va_list list;
    va_start(list, count);
    return take(list);
}

// CHECK-DAG: "by_union": {{.*}}"pinned"{{.*}}(hidden-bytes.c:[[@LINE+5]],
STRUCT(by_union);
static long from_union(void)
{
    union { struct by_union *typed; long *words; } pun = {&by_union};
    return pun.words[1];
}

// CHECK-DAG: "element": {{.*}}"pinned"{{.*}}(hidden-bytes.c:[[@LINE+2]],
static struct element { long a, b, c; } elements[2] = {{0}, {1, 2, 3}};
static long from_element(void *words) { return ((long *)words)[1]; }

// CHECK-DAG: "axes": {{.*}}"pinned"{{.*}}from one member to the next (hidden-bytes.c:[[@LINE+2]],
static struct axes { float x, y, z; } axes = {1, 2, 3};
static float last_axis(const float *all) { return all[2]; }

// CHECK-DAG: "printed": {{.*}}"pinned"{{.*}}snprintf takes it as bytes (hidden-bytes.c:[[@LINE+2]],
static struct printed { char first, second, end; } printed = {'o', 'k', 0};
static void print(char *text, void *data) { snprintf(text, 8, "%s", (char *)data); }

// CHECK-DAG: "paired": {{.*}}"randomized", "pinned_members": 2{{.*}}(hidden-bytes.c:[[@LINE+2]],
static struct paired { int low, high; long a, b; } paired = {1, 1, 2, 3};
static long both_halves(void *pair) { return *(long *)pair; }

// CHECK-DAG: "freed": {{.*}}"pinned"{{.*}}(hidden-bytes.c:[[@LINE+2]],
STRUCT(freed);
static int check_and_free(void *data) { return ((char *)data)[8]; }

int main(void)
{
    assert(sum(&hashed, sizeof hashed) == sum((long[]){1, 2, 3}, 3 * sizeof(long)));
    assert(from_box() == 2 && from_result() == 2 && from_slot() == 2 && from_union() == 2);
    assert(from_integer((uintptr_t)&by_integer | 1) == 2);
    assert(operations[0].get(&by_callback) == 2);
    assert(((long (*)(void *, int))generic)(&by_cast_callback, 0) == 3);
    assert(from_list(1, &by_list) == 2);
    assert(from_element(&elements[1]) == 2);
    assert(last_axis(&axes.x) == 3);
    assert(both_halves(&paired) == 0x100000001);
    assert(check_and_free(&freed) == 2);

    char text[8];
    print(text, &printed);
    assert(strcmp(text, "ok") == 0);
}
