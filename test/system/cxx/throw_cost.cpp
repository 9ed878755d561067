/*
 * Prints what a throw costs, with FILLERS more functions in the unwind tables, where the clock
 * counts instructions. The cheapest of many met no page fault and no interrupt.
 */
#include <limits.h>
#include <stdio.h>
#include <time.h>

#ifndef FILLERS
#define FILLERS 1
#endif
#define QUOTE(text)     #text
#define EXPANDED(macro) QUOTE(macro)

constexpr int rounds = 100;

extern "C" void fillers();
asm(".pushsection .text.fillers, \"ax\"\n"
    ".globl fillers\n"
    "fillers:\n"
    ".rept " EXPANDED(FILLERS) "\n .cfi_startproc\n ret\n .cfi_endproc\n .endr\n"
                               ".popsection");

static long now()
{
    timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

int main()
{
    fillers();
    long least = LONG_MAX;
    for (int round = 0; round < rounds; round++) {
        long start = now();
        try {
            throw round;
        } catch (int) {
            long cost = now() - start;
            least = cost < least ? cost : least;
        }
    }
    printf("%ld\n", least);
}
