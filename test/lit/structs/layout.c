// Two files agree on a layout that the seed chooses, for static, stack and heap objects, and for
// initializers, bit-fields, open ends and structs passed by value.
// RUN: %clang_plugin -Xclang -plugin -Xclang riffle-scan -c %s -o %t.one
// RUN: %clang_plugin -Xclang -plugin -Xclang riffle-scan -c -DOTHER %s -o %t.other
// RUN: cat %t.one %t.other > %t.facts
// DEFINE: %{cc} = %clang_plugin -fplugin-arg-structs-facts=%t.facts -fplugin-arg-structs-seed=$SEED
// DEFINE: %{run} = %{cc} $FLAGS -O0 -c -DOTHER %s -o %t.o; %{cc} $FLAGS -O2 %s %t.o -o %t; %t
// RUN: %seeds '%{run}'
// RUN: env FLAGS=-fplugin-arg-structs-pin=account not %seeds '%{run}' 2>&1 | FileCheck %s --check-prefix=SAME
// SAME: three seeds gave one result
// RUN: env FLAGS=-fplugin-arg-structs-distinct-addresses %seeds '%{run}' | FileCheck %s
// RUN: env FLAGS=-fplugin-arg-structs-padding=absolute:100:200 %seeds '%{run}' | FileCheck %s --check-prefix=WIDE
// CHECK: distinct: 1
// WIDE: wide: 1
#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct pair {
    float weight;
    int count;
};

struct account {
    int user;
    char name[12];
    unsigned is_locked : 1, attempts : 7, groups : 17;
    struct pair usage;
    long limit;
    short shell;
};

struct text {
    long length;
    int flags;
    char bytes[];
};

void check(struct account account);
int sum(int count, ...);

#ifdef OTHER
void check(struct account account)
{
    assert(account.user == 7 && strcmp(account.name, "seven") == 0);
    assert(account.is_locked && account.attempts == 99 && account.groups == 70000);
    assert(account.usage.weight == 1.5 && account.usage.count == 2);
    assert(account.limit == -1 && account.shell == 3);
}

int sum(int count, ...)
{
    va_list pairs;
    int total = 0;

    va_start(pairs, count);
    while (count-- > 0) {
        struct pair pair = va_arg(pairs, struct pair);
        total += pair.count + (int)pair.weight;
    }
    va_end(pairs);
    return total;
}
#else
static struct account fixed = {7, "seven", 1, 99, 70000, {1.5, 2}, -1, 3};

#define OFFSET(member) ((char *)&fixed.member - (char *)&fixed)

int main(void)
{
    struct account local = {7, "seven", 1, 98, 70000, {1.5, 2}, .limit = -1, .shell = 3};
    struct account *allocated = malloc(sizeof *allocated);
    struct text *text = malloc(sizeof *text + 64);

    local.attempts++;
    *allocated = local;
    check(fixed);
    check(local);
    check(*allocated);
    assert(sum(2, (struct pair){10, 1}, (struct pair){200, 3000}) == 3211);
    text->length = 63;
    text->flags = 5;
    memset(text->bytes, 'x', 64);
    assert(text->length == 63 && text->flags == 5);

    long offsets[] = {OFFSET(user), OFFSET(name), OFFSET(usage), OFFSET(limit), OFFSET(shell)};
    int distinct = 1;
    for (int i = 0; i < 5; i++) {
        printf("%ld\n", offsets[i]);
        distinct &= offsets[i] != 0 && offsets[i] != OFFSET(name) + (long)sizeof fixed.name;
    }
    printf("distinct: %d\nwide: %d\n", distinct, sizeof fixed > 600);
}
#endif
