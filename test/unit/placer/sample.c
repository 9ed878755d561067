/* The file that the placer's tests place, run and corrupt. It has one of each kind of section. */
#include <riffle/placer.h>

extern long absent __attribute__((weak));
extern void (*__init_array_start[])(void);

long first = 3;
volatile long second;
_Alignas(256) long aligned = 5;
__attribute__((section(PLACER_ZERO_BUFFER_PREFIX "buffer"))) char buffer[100];
char large[1 << 20];
const char greeting[] = "hello";

long triple(long value)
{
    return 3 * value;
}
long triple_entry(long value) __asm__(PLACER_ENTRY_PREFIX "triple")
    __attribute__((alias("triple")));

long (*const volatile operation)(long) = triple;

__attribute__((constructor)) void construct(void)
{
    second = 1000;
}

/* Returns 1000 + 9 + 5 + 'h'. */
long _start(void)
{
    __init_array_start[0]();
    buffer[1] = *(const volatile char *)greeting;
    return second + operation(first) + aligned + buffer[1] + large[1] + (long)&absent;
}
