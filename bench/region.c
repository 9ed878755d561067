/* Work for the path engine to follow. It reads a workload's name, and prints its nanoseconds. */
#include "bench/require.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ORDER   192
#define NUMBERS 50000

static volatile int left[ORDER][ORDER];
static volatile int product[ORDER][ORDER];
static int numbers[NUMBERS];

static void multiply(void)
{
    for (int row = 0; row < ORDER; row++) {
        for (int column = 0; column < ORDER; column++) {
            for (int i = 0; i < ORDER; i++) {
                product[row][column] += left[row][i] * left[i][column];
            }
        }
    }
}

static int compare(const void *first, const void *second)
{
    return (*(const int *)first > *(const int *)second) -
           (*(const int *)first < *(const int *)second);
}

static __attribute__((noinline)) void region(const char *workload)
{
    if (workload[0] == 'm') {
        multiply();
    } else {
        qsort(numbers, NUMBERS, sizeof numbers[0], compare);
    }
}

int main(void)
{
    char workload[BUFSIZ];

    REQUIRE(fgets(workload, sizeof workload, stdin) != NULL);
    for (int i = 0; i < NUMBERS; i++) {
        numbers[i] = (int)random();
    }
    uint64_t start_ns = now_ns();
    region(workload);
    printf("%lu\n", now_ns() - start_ns);
    return EXIT_SUCCESS;
}
