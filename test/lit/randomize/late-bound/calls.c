// Each placement pads calls anew. In a loop the padding cycles, and no stack is lost.
// RUN: env PASS_OPTIONS='-riffle-without=frames -riffle-call-cycle=4' %build_placed %t 1 %s
// RUN: %seeds 'place run %t $SEED | grep sites'
// RUN: %seeds 'place run %t $SEED | grep rounds'
// RUN: place run %t 1 | FileCheck %s
// CHECK: period 4

// RUN: env PASS_OPTIONS=-riffle-without=frames,calls %build_placed %t.off 1 %s
// RUN: not %seeds 'place run %t.off $SEED' 2>&1 | FileCheck %s --check-prefix=SAME
// SAME: three seeds gave one result

void show(const char *label, long value);

enum { ROUNDS = 1000 };

static volatile long depths[ROUNDS];

static __attribute__((noinline)) long depth(void)
{
    char buffer[32];
    char *volatile address = buffer;
    return (long)address;
}

static int repeats_after(int period)
{
    for (int i = period; i < ROUNDS; i++) {
        if (depths[i] != depths[i - period]) {
            return 0;
        }
    }
    return 1;
}

int main(void)
{
    long first = depth(), second = depth(), third = depth();
    int period = 1;

#pragma nounroll
    for (int i = 0; i < ROUNDS; i++) {
        depths[i] = depth();
    }
    while (!repeats_after(period)) {
        period++;
    }
    show("period", period);
    show("sites", (second - first) * 4096 + third - first);
    show("rounds", (depths[1] - depths[0]) * 4096 + depths[2] - depths[0]);
    return 0;
}
