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

#define STRING(text)    #text
#define EXPANDED(macro) STRING(macro)
#define NUMBER(row)     PLACER_NUMBER_PREFIX #row

/* Three locals, a call, and a cycle of four paddings. */
__asm__(".pushsection " PLACER_NUMBERS_SECTION
        ", \"\", @" EXPANDED(PLACER_NUMBERS_TYPE) "\n"
                                                  ".balign 4\n"
                                                  ".long 1, 0, 64, 16, 36, 16\n"
                                                  ".long 1, 1, 64, 16, 36, 48\n"
                                                  ".long 1, 2, 64, 16, 36, 320\n"
                                                  ".long 2, 0, 0, 16, 16, 0\n"
                                                  ".long 3, 0, 0, 0, 0, 16\n"
                                                  ".popsection");

/* Stores those five, and then the first plus 8, each by another kind of instruction. */
__attribute__((naked)) void read_numbers(__attribute__((unused)) long numbers[6])
{
    __asm__("lea " NUMBER(0) "(%rip), %rsi; mov %rsi, (%rdi)\n"
                             "movq $" NUMBER(
                                 1) ", 8(%rdi)\n"
                                    "movl $" NUMBER(
                                        2) ", %eax; mov %rax, 16(%rdi)\n"
                                           "movq $" NUMBER(
                                               3) ", 24(%rdi)\n"
                                                  "movabs $" NUMBER(
                                                      4) ", %rax; mov %rax, 32(%rdi)\n"
                                                         "lea " NUMBER(
                                                             0) "+8(%rip), %r9; mov %r9, 40(%rdi)\n"
                                                                "ret");
}

/* Returns 1000 + 9 + 5 + 'h'. */
long _start(void)
{
    __init_array_start[0]();
    buffer[1] = *(const volatile char *)greeting;
    return second + operation(first) + aligned + buffer[1] + large[1] + (long)&absent;
}
