// Each allocation becomes a call to the typed heap, with the type of its destination or sizeof.
// RUN: %compile -c %s -o %t.o
// RUN: %describe %t.o | FileCheck %s --implicit-check-not=riffle.site
#include <riffle/annotations.h>
#include <stdlib.h>
#include <string.h>

struct node {
    struct node *next;
};

void keep(void *memory);

// CHECK-LABEL: define {{.*}} @by_destination
// CHECK: @migrate_malloc(i64 %0, i64 [[NODE:[1-9]]])
struct node *by_destination(size_t size)
{
    return malloc(size);
}

// CHECK-LABEL: define {{.*}} @by_sizeof
// CHECK: @migrate_calloc(i64 3, i64 8, i64 [[NODE]])
void by_sizeof(void)
{
    keep(calloc(3, sizeof(struct node)));
}

// CHECK-LABEL: define {{.*}} @by_old_type
// CHECK: @migrate_realloc(ptr %0, i64 %1, i64 [[NODE]])
void by_old_type(struct node *nodes, size_t size)
{
    keep(realloc(nodes, size));
}

// CHECK-LABEL: define {{.*}} @plain
// CHECK: @migrate_malloc(i64 12, i64 0)
// CHECK: @migrate_strdup(
// CHECK: @migrate_free(
void plain(char *text)
{
    keep((char *)malloc(12));
    keep(strdup(text));
    free(text);
}

static void *wrapper(size_t size)
{
    return malloc(size);
}

// CHECK-LABEL: define {{.*}} @through_wrapper
// CHECK: [[MEMORY:%.*]] = {{.*}} @migrate_malloc(i64 %0, i64 65535)
// CHECK: @migrate_set_type(ptr [[MEMORY]], i64 [[NODE]])
struct node *through_wrapper(size_t size)
{
    return wrapper(size);
}

// CHECK-LABEL: define {{.*}} @for_instance
// CHECK: @malloc(
RIFFLE_INSTANCE void for_instance(size_t size)
{
    keep(malloc(size));
}
