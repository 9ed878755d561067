// Correct C raises no alarm in any placement: a table of 256 functions of one type, tail calls,
// calls without a prototype, variadic ones, aliases, computed gotos, and frames that vary in size.
// RUN: for options in -riffle-one-thread '' -riffle-without=shift; do for level in -O0 -O2 -Os; do \
// RUN:     sh %S/Inputs/build.sh %t "-riffle-call-targets -riffle-shadow-stack $options" \
// RUN:         -fsanitize=kcfi -w $level %s && %placements %t || exit; done; done

#define NOINLINE __attribute__((noinline))

#define FOUR(F, n)    F(n##0) F(n##1) F(n##2) F(n##3)
#define SIXTEEN(F, n) FOUR(F, n##0) FOUR(F, n##1) FOUR(F, n##2) FOUR(F, n##3)
#define MANY(F)       FOUR_SIXTEENS(F, 10) FOUR_SIXTEENS(F, 11) FOUR_SIXTEENS(F, 12) FOUR_SIXTEENS(F, 13)
#define FOUR_SIXTEENS(F, n) SIXTEEN(F, n##0) SIXTEEN(F, n##1) SIXTEEN(F, n##2) SIXTEEN(F, n##3)
#define DEFINE(n)           static int number_##n(int base) { return base + n; }
#define NAME(n)             number_##n,
#define VALUE(n)            n,

MANY(DEFINE)
static int (*volatile const numbers[])(int) = {MANY(NAME)};
static const int values[] = {MANY(VALUE)};
static volatile int sink;

extern int absent(int) __attribute__((weak));
int other_name(int) __attribute__((alias("number_10000")));

static int empty_list()
{
    return 5;
}

static int first_of(int count, ...)
{
    return count;
}

static NOINLINE int tail_call(int (*function)(int), int value)
{
    sink = value;
    return function(value);
}

static NOINLINE int twice(int value)
{
    return 2 * value + sink;
}

static NOINLINE int conditional_tail_call(int value)
{
    sink = 0;
    return value > 3 ? twice(value) : value;
}

static NOINLINE int interpret(const volatile char *code)
{
    static const void *const labels[] = {&&end, &&add, &&twice};
    int total = 0;

    goto *labels[*code++];
add:
    total++;
    goto *labels[*code++];
twice:
    total *= 2;
    goto *labels[*code++];
end:
    return total;
}

static NOINLINE int recurse(int depth)
{
    volatile char bytes[depth + 1];
    volatile _Alignas(64) char aligned = 1;

    bytes[depth] = aligned;
    return depth == 0 ? 0 : recurse(depth - 1) + bytes[depth];
}

int test(void)
{
    int (*volatile unprototyped)() = number_10000;
    int (*volatile takes_nothing)(void) = empty_list;
    int (*volatile variadic)(int, ...) = first_of;
    int (*volatile weak)(int) = absent;

    for (unsigned i = 0; i < sizeof values / sizeof *values; i++) {
        if (tail_call(numbers[i], 1) != values[i] + 1) {
            return 1;
        }
    }
    return unprototyped(1) != 10001 || takes_nothing() != 5 || variadic(1) != 1 ||
           variadic(2, 3) != 2 || weak != 0 || tail_call(other_name, 2) != 10002 ||
           conditional_tail_call(sink) != 2 || conditional_tail_call(sink + 4) != 8 ||
           interpret("\1\2\1\2") != 6 || recurse(sink + 9) != 9;
}
