// One build gives different distances in each placement, unless that transformation is left out.
// RUN: %build_placed %t 1 %s
// RUN: %seeds 'place run %t $SEED | grep functions'
// RUN: %seeds 'place run %t $SEED | grep variables'
// RUN: %seeds 'place run %t $SEED | grep strings'
// RUN: %seeds 'place run %t $SEED | grep entry'
// RUN: place run %t 1 | FileCheck %s
// CHECK: buffer apart 1

// RUN: env PASS_OPTIONS=-riffle-without=functions,globals,shift %build_placed %t.off 1 %s
// RUN: not %seeds 'place run %t.off $SEED' 2>&1 | FileCheck %s --check-prefix=SAME
// SAME: three seeds gave one result
// RUN: place run %t.off 1 | FileCheck %s --check-prefix=OFF
// OFF: buffer apart 0

// The policy travels with the build.
// RUN: env PASS_OPTIONS=-riffle-padding=absolute:20000:30000 %build_placed %t.wide 1 %s
// RUN: place run %t.wide 1 | FileCheck %s --check-prefix=WIDE
// WIDE: widely padded 1
// OFF: widely padded 0

void show(const char *label, long value);

static volatile long first, second;
static volatile char buffer[64];

static long distance(const volatile void *volatile from, const volatile void *volatile to)
{
    return from < to ? (const char *)to - (const char *)from
                     : (const char *)from - (const char *)to;
}

static __attribute__((noinline)) void *instruction(void)
{
    void *address;
    __asm__ volatile("lea 0(%%rip), %0" : "=r"(address));
    return address;
}

static __attribute__((noinline)) void *caller(void)
{
    return __builtin_return_address(0);
}

int main(void)
{
    show("functions", distance(instruction(), caller()));
    show("variables", distance(&first, &second));
    show("strings", distance("one string", "another"));
    show("entry", distance(instruction, instruction()));
    show("buffer apart", distance(buffer, &first) > 4096);
    show("widely padded", distance(&first, &second) >= 20000);
    return 0;
}
