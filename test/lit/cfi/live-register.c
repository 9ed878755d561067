// Code before a late prologue may keep a value in r11, which saving the return address must spare.
// RUN: sh %S/Inputs/build.sh %t '-riffle-shadow-stack -riffle-one-thread' %s
// RUN: place run %t 1

static volatile long values[] = {7, 8, 9};
static volatile long total;

__attribute__((used, noinline)) void add(long a, long b, long c, long d, long e, long f, long g,
                                         long h, long i)
{
    total = a + b + c + d + e + f + g + h + i;
}

__attribute__((used, noinline)) void finish(void)
{
    total++;
}

// Nine values fill every register that needs no frame. The tail call keeps the two paths apart.
__attribute__((used, noinline)) void pass_on(long a, long b, long c, long d, long e, long f)
{
    long g = values[0];
    long h = values[1];
    long i = values[2];

    if (a != 0) {
        add(a, b, c, d, e, f, g, h, i);
        finish();
    }
}

int test(void)
{
    pass_on(values[0] - 6, 2, 3, 4, 5, 6);
    return total != 46;
}
