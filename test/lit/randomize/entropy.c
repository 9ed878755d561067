// Measures what a seed decides without the placer: 1,000 copies of a function, a call and a struct. Choices are keyed
// on the seed and a name, so 1,000 names are as good as 1,000 seeds. They can show 9.97 bits at
// most, so every figure has one digit before its point.
// RUN: %clang_plugin -Xclang -plugin -Xclang riffle-scan -c %s -o %t.facts
// RUN: %clang_passes -fplugin="$RIFFLE_CLANG_PLUGIN" -fplugin-arg-structs-facts=%t.facts \
// RUN:     -fplugin-arg-structs-seed=1 -mllvm -riffle-seed=1 %s -lm -o %t
// RUN: %t | FileCheck %s
// CHECK: two scalars in a frame: {{[2-9]}}.
// CHECK: a buffer and a scalar: {{[3-9]}}.
// CHECK: a buffer and its return address: {{[2-9]}}.
// CHECK: two frames: {{[3-9]}}.
// CHECK: two members of a struct: {{[4-9]}}.
// CHECK: a whole struct: 9.{{[0-9][0-9]}} bits
#include <math.h>
#include <stdio.h>

enum { SCALARS, BUFFER, RETURN, FRAMES, MEMBERS, STRUCT, QUANTITIES, COPIES = 1000 };

static long samples[QUANTITIES][COPIES];
static int copy;

#define FROM(a, b) ((char *)(b) - (char *)(a))
#define DEFINE(n)                                                                                  \
    struct record##n { int user, group; long size, time; void *next, *data; char name[32]; short mode; }; \
    static struct record##n r##n;                                                                  \
    static void callee##n(void)                                                                    \
    {                                                                                              \
        long a, b;                                                                                 \
        int c, d;                                                                                  \
        char name[64], path[256];                                                                  \
        samples[SCALARS][copy] = FROM(&a, &b);                                                     \
        samples[BUFFER][copy] = FROM(name, &a);                                                    \
        samples[RETURN][copy] = FROM(name, __builtin_frame_address(0));                            \
        samples[FRAMES][copy] = FROM(__builtin_frame_address(0), __builtin_frame_address(1));      \
    }                                                                                              \
    static void caller##n(void)                                                                    \
    {                                                                                              \
        callee##n();                                                                               \
        record((char *)&r##n, (void *[]){&r##n.user, &r##n.name, &r##n.group, &r##n.size,          \
                                         &r##n.time, &r##n.next, &r##n.data, &r##n.mode});         \
    }
#define CALL(n) caller##n();

#define TEN(f, n) f(n##0) f(n##1) f(n##2) f(n##3) f(n##4) f(n##5) f(n##6) f(n##7) f(n##8) f(n##9)
#define HUNDRED(f, n) TEN(f, n##0) TEN(f, n##1) TEN(f, n##2) TEN(f, n##3) TEN(f, n##4) \
                      TEN(f, n##5) TEN(f, n##6) TEN(f, n##7) TEN(f, n##8) TEN(f, n##9)
#define THOUSAND(f) HUNDRED(f, 0) HUNDRED(f, 1) HUNDRED(f, 2) HUNDRED(f, 3) HUNDRED(f, 4) \
                    HUNDRED(f, 5) HUNDRED(f, 6) HUNDRED(f, 7) HUNDRED(f, 8) HUNDRED(f, 9)

static void record(char *start, void *members[8])
{
    samples[MEMBERS][copy] = FROM(members[0], members[1]);
    for (int i = 0; i < 8; i++) {
        samples[STRUCT][copy] = (unsigned long)samples[STRUCT][copy] << 8 | FROM(start, members[i]);
    }
    copy++;
}

THOUSAND(DEFINE)

static double bits(const long *values)
{
    double sum = 0;
    for (int i = 0; i < COPIES; i++) {
        int equal = 0;
        for (int j = 0; j < COPIES; j++) {
            equal += values[i] == values[j];
        }
        sum += log2((double)COPIES / equal);
    }
    return sum / COPIES;
}

int main(void)
{
    const char *names[] = {"two scalars in a frame", "a buffer and a scalar",
                           "a buffer and its return address", "two frames",
                           "two members of a struct", "a whole struct"};
    THOUSAND(CALL)
    for (int i = 0; i < QUANTITIES; i++) {
        printf("%s: %.2f bits\n", names[i], bits(samples[i]));
    }
}
