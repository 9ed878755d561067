// Code that was not scanned has C's layouts. Code in another scanned file is followed.
// RUN: clang -c -DLIBRARY %s -o %t.o
// RUN: %clang_plugin -Xclang -plugin -Xclang riffle-scan -c %s -o %t.alone
// RUN: %clang_plugin -Xclang -plugin -Xclang riffle-scan -c -DLIBRARY %s -o - | cat %t.alone - > %t.both
// RUN: %clang_plugin -fplugin-arg-structs-facts=%t.alone -fplugin-arg-structs-seed=1 \
// RUN:     -fplugin-arg-structs-report=%t.json %s %t.o -o %t && %t
// RUN: tr -d '\n' < %t.json | sed 's/},/\n/g' | FileCheck %s --check-prefixes=CHECK,ALONE
// RUN: %clang_plugin -fplugin-arg-structs-facts=%t.both -fplugin-arg-structs-report=%t.json -fsyntax-only %s
// RUN: tr -d '\n' < %t.json | sed 's/},/\n/g' | FileCheck %s --check-prefixes=CHECK,BOTH
#include <assert.h>

#define STRUCT(tag) struct tag { long tag##1, tag##2, tag##3; }
STRUCT(linked);
STRUCT(returned);
STRUCT(exported);
STRUCT(reported);
STRUCT(untyped);
STRUCT(context);
STRUCT(assembled);
STRUCT(hidden);
STRUCT(device);
STRUCT(lent);
struct pointed { long unused; struct linked *link; };

long follow(const struct pointed *pointed);
struct returned make(void);
long second_word(const void *words);
long report(long (*callback)(struct reported *, void *), void *context);
void lend(void **memory);
extern struct exported exported;

#ifdef LIBRARY
struct exported exported = {1, 2, 3};
long follow(const struct pointed *pointed) { return pointed->link->linked2; }
struct returned make(void) { return (struct returned){1, 2, 3}; }
// BOTH-DAG: "untyped": {{.*}}"pinned"{{.*}}indexed like an array (unscanned-code.c:[[@LINE+1]],
long second_word(const void *words) { return ((const long *)words)[1]; }
long report(long (*callback)(struct reported *, void *), void *context)
{
    return callback(&(struct reported){1, 2, 3}, context);
}
void lend(void **memory) { static long words[] = {1, 2, 3}; *memory = words; }
#else
// CHECK-DAG: "device": {{.*}}"pinned"{{.*}}laid over memory from a fixed address (unscanned-code.c:[[@LINE+1]])
struct device *const device = (struct device *)0xfee00000;

static long add(struct reported *reported, void *context)
{
    return reported->reported2 + ((struct context *)context)->context3;
}

int main(void)
{
    // ALONE-DAG: "pointed": {{.*}}"pinned"{{.*}}shared with follow, which was not scanned (unscanned-code.c:[[@LINE+4]])
    // ALONE-DAG: "linked": {{.*}}"pinned"{{.*}}pointed points to it, and is shared with follow (unscanned-code.c:[[@LINE+3]])
    // BOTH-DAG: "pointed": {{.*}}"randomized"
    // BOTH-DAG: "linked": {{.*}}"randomized"
    assert(follow(&(struct pointed){0, &(struct linked){1, 2, 3}}) == 2);

    // ALONE-DAG: "returned": {{.*}}"pinned"{{.*}}shared with make
    // ALONE-DAG: "exported": {{.*}}"pinned"{{.*}}shared with exported
    // ALONE-DAG: "untyped": {{.*}}"pinned"{{.*}}shared with second_word
    // BOTH-DAG: "returned": {{.*}}"randomized"
    // BOTH-DAG: "exported": {{.*}}"randomized"
    assert(make().returned2 == 2 && exported.exported2 == 2);
    assert(second_word(&(struct untyped){1, 2, 3}) == 2);

    // ALONE-DAG: "reported": {{.*}}"pinned"{{.*}}shared with report
    // BOTH-DAG: "reported": {{.*}}"randomized"
    // CHECK-DAG: "context": {{.*}}"randomized"
    assert(report(add, &(struct context){1, 2, 3}) == 5);

    // CHECK-DAG: "assembled": {{.*}}"pinned"{{.*}}shared with inline assembly, {{.*}}(unscanned-code.c:[[@LINE+3]])
    struct assembled assembled = {1, 2, 3};
    long second;
    __asm__("mov 8(%1), %0" : "=r"(second) : "r"(&assembled) : "memory");
    assert(second == 2);

    // ALONE-DAG: "lent": {{.*}}"pinned"{{.*}}laid over memory from lend
    // BOTH-DAG: "lent": {{.*}}"pinned"{{.*}}laid over memory whose size
    void *memory;
    lend(&memory);
    assert(((struct lent *)memory)->lent2 == 2);

    // CHECK-DAG: "hidden": {{.*}}"randomized"
    struct hidden *hidden = &(struct hidden){1, 2, 3};
    __asm__("" : "+r"(hidden));
    assert(hidden->hidden2 == 2);
}
#endif
