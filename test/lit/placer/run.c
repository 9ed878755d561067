// Placed code runs: calls, jump tables, function pointers in data, strings, weak symbols,
// constructors in order, assembly, and a large zeroed array.
// RUN: %build_placed %t 1 %s
// RUN: for seed in $(seq 30); do place run %t $seed | FileCheck %s || exit; done
// CHECK: constructed 123
// CHECK-NEXT: switch 4d
// CHECK-NEXT: table 15
// CHECK-NEXT: same pointer 1
// CHECK-NEXT: weak 0
// CHECK-NEXT: assembly 2a
// CHECK-NEXT: zeros 7

void show(const char *label, long value);
extern void absent(void) __attribute__((weak));
extern const char steps[];

static volatile long trace;
static volatile char zeros[1 << 20];

__asm__(".pushsection .text.steps, \"ax\"\n"
        ".globl steps\n .hidden steps\n .type steps, @function\n"
        "steps: ud2\n .balign 16\n mov $42, %eax\n ret\n"
        ".popsection");

static __attribute__((constructor)) void last(void)
{
    trace = trace * 16 + 3;
}

static __attribute__((constructor(200))) void second(void)
{
    trace = trace * 16 + 2;
}

static __attribute__((constructor(101))) void first(void)
{
    trace = trace * 16 + 1;
}

static __attribute__((noinline)) long choose(long which)
{
    switch (which) {
    case 0:
        return trace + 1;
    case 1:
        return trace * 3;
    case 2:
        return trace >> 2;
    case 3:
        return trace ^ 0x16e;
    case 4:
        return trace / 7;
    default:
        return 0;
    }
}

static long triple(long value)
{
    return value * 3;
}

static __attribute__((noinline)) long is_self(long address)
{
    return address == (long)is_self;
}

static long (*volatile const table[])(long) = {triple, is_self, choose};

int main(void)
{
    show("constructed", trace);
    show("switch", table[2](3));
    show("table", table[0](7));
    show("same pointer", is_self((long)table[1]));
    if (absent) {
        absent();
    }
    show("weak", (long)absent);
    show("assembly", ((int (*)(void))(steps + 16))());
    zeros[sizeof zeros - 1] += 7;
    show("zeros", zeros[0] + zeros[sizeof zeros - 1]);
    return 0;
}
