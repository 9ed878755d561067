/*
 * Memory for the lock modes to measure: `writer MEBIBYTES idle|busy` fills that much, prints its ID
 * and the address, and then sleeps, or else writes to one page after another at random.
 */
#include "bench/require.h"
#include <riffle/layout.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define MEBIBYTE (1UL << 20)

int main(int count, char **arguments)
{
    REQUIRE(count == 3);
    size_t size = strtoul(arguments[1], NULL, 0) * MEBIBYTE;
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    REQUIRE(memory != MAP_FAILED);
    memset(memory, 1, size);
    printf("%d %p\n", getpid(), (void *)memory);
    fflush(stdout);
    while (strcmp(arguments[2], "idle") == 0) {
        pause();
    }
    for (;;) {
        ((volatile char *)memory)[(size_t)random() % (size / PAGE_BYTES) * PAGE_BYTES]++;
    }
}
