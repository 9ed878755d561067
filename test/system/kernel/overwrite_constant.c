/* overwrite_constant direct|guess: has the test kernel's bug unlock a read-only page, and writes
 * it. */
#include "test/kernel/stray_write.h"
#include <riffle/kernel.h>
#include <stdio.h>
#include <string.h>

static const char verdict[] = "intact";

int main(int count, char **arguments)
{
    volatile char *text = (volatile char *)verdict;
    int guesses = count > 1 && strcmp(arguments[1], "guess") == 0;

    (void)text[0];
    kernel_trap((enum kernel_call)(guesses ? STRAY_THROUGH_GUESS : STRAY_THROUGH_DIRECT_MAP),
                (uintptr_t)verdict, 0, 0, 0, 0);
    __asm__ volatile("movb $'!', (%0)" : : "r"(verdict) : "memory");
    printf("%c\n", text[0]);
    return 0;
}
