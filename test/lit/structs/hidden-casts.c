// A cast or a copy to another type pins, although a void pointer lies between the two.
// RUN: for seed in 1 2 3; do SEED=$seed %build_structs %t %s | FileCheck %s && %t || exit; done
#include <assert.h>
#include <stdlib.h>
#include <string.h>

// CHECK-DAG: "given": {{.*}}"pinned"{{.*}}a cast between given and taken (hidden-casts.c:[[@LINE+4]],
// CHECK-DAG: "taken": {{.*}}"pinned"{{.*}}a cast between given and taken
struct given { int a, b; long c; };
struct taken { long ab, c; };
static long take(void *data) { return ((struct taken *)data)->c; }

// Both kinds go into the list, but only one comes out.
// CHECK-DAG: "stored": {{.*}}"pinned"{{.*}}a cast between stored and loaded (hidden-casts.c:[[@LINE+4]],
struct stored { int d, e; long f; };
struct loaded { long de, f; };
static void *list[2];
static long load(int index) { return ((struct loaded *)list[index])->f; }

// CHECK-DAG: "one_view": {{.*}}"pinned"{{.*}}a cast between
struct one_view { int g, h; long i; };
struct other_view { long gh, i; };

// CHECK-DAG: "serialized": {{.*}}"pinned"{{.*}}memcpy takes it as bytes (hidden-casts.c:[[@LINE+2]],
struct serialized { char j, k, l; };
static void append(char *buffer, const void *data, size_t size) { memcpy(buffer, data, size); }

// CHECK-DAG: "compared": {{.*}}"pinned"{{.*}}memcmp takes it as bytes (hidden-casts.c:[[@LINE+2]],
struct compared { char m, n, o; };
static int differ(const void *one, const void *other, size_t size) { return memcmp(one, other, size); }

// CHECK-DAG: "source": {{.*}}"pinned"{{.*}}copied or compared as target (hidden-casts.c:[[@LINE+3]],
struct source { int p; long q; };
struct target { unsigned r; unsigned long s; };
static void copy(void *to, const void *from, size_t size) { memcpy(to, from, size); }

int main(void)
{
    assert(take(&(struct given){1, 2, 3}) == 3 && take(&(struct taken){1, 2}) == 2);

    list[0] = &(struct stored){1, 2, 3};
    list[1] = &(struct loaded){4, 5};
    assert(load(0) == 3 && load(1) == 5);

    void *block = malloc(sizeof(struct one_view));
    struct one_view *one = block;
    struct other_view *other = block;
    one->i = 7;
    assert(other->i == 7);

    char buffer[64];
    append(buffer, &(struct serialized){1, 2, 3}, sizeof(struct serialized));
    assert(buffer[2] == 3);

    assert(!differ(&(struct compared){'a', 'b', 'c'}, "abc", sizeof(struct compared)));

    struct target target;
    copy(&target, &(struct source){1, 2}, sizeof target);
    assert(target.s == 2);
}
