/*
 * probe_kernel FIRST SLOTS ROUNDS: as an ordinary user, times a page fault and a prefetch at FIRST
 * and at each 2 MiB step after it, and prints a slot's two typical times, in cycles, on each line.
 * A deeper walk of the page tables takes longer, which shows where something is mapped.
 */
#include <riffle/layout.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>
#include <unistd.h>

#define NOBODY       65534
#define STATUS_USAGE 2
#define LOAD_BYTES   2 /* the length of the faulting instruction */

static volatile uint64_t handled_at;

static void skip_load(int number, siginfo_t *info, void *context)
{
    (void)number;
    (void)info;
    handled_at = __builtin_ia32_rdtsc();
    ((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP] += LOAD_BYTES;
}

static uint32_t time_fault(uint64_t address)
{
    uint64_t start = __builtin_ia32_rdtsc();

    __asm__ volatile("movb (%%rax), %%al" : "+a"(address) : : "memory");
    return (uint32_t)(handled_at - start);
}

static uint32_t time_prefetch(uint64_t address)
{
    uint64_t start = __builtin_ia32_rdtsc();

    __asm__ volatile("prefetcht0 (%0); lfence" : : "r"(address) : "memory");
    return (uint32_t)(__builtin_ia32_rdtsc() - start);
}

static int compare(const void *first, const void *second)
{
    uint32_t left = *(const uint32_t *)first;
    uint32_t right = *(const uint32_t *)second;

    return (left > right) - (left < right);
}

/* Noise only ever adds time, so this is the mean of the quickest quarter. */
static double typical(uint32_t *times, size_t count)
{
    size_t kept = (count + 3) / 4;
    double sum = 0;

    qsort(times, count, sizeof *times, compare);
    for (size_t i = 0; i < kept; i++) {
        sum += times[i];
    }
    return sum / (double)kept;
}

/* In a new order each round, so that nothing periodic favours a slot. */
static void measure(uint64_t first, size_t slots, size_t rounds, uint32_t *faults,
                    uint32_t *prefetches)
{
    for (size_t round = 0; round < rounds; round++) {
        size_t start = (size_t)random();
        size_t stride = (size_t)random() | 1;
        for (size_t step = 0; step < slots; step++) {
            size_t slot = (start + step * stride) % slots;
            faults[slot * rounds + round] = time_fault(first + slot * DIRECTORY_BYTES);
            prefetches[slot * rounds + round] = time_prefetch(first + slot * DIRECTORY_BYTES);
        }
    }
}

int main(int count, char **arguments)
{
    size_t slots = count == 4 ? strtoul(arguments[2], NULL, 0) : 0;
    size_t rounds = count == 4 ? strtoul(arguments[3], NULL, 0) : 0;

    if (__builtin_popcountl(slots) != 1 || rounds == 0) {
        fputs("Usage: probe_kernel FIRST SLOTS ROUNDS, where SLOTS is a power of two\n", stderr);
        return STATUS_USAGE;
    }
    uint32_t *faults = calloc(2 * slots, rounds * sizeof *faults);
    if (faults == NULL || (getuid() == 0 && setuid(NOBODY) != 0)) {
        perror("probe_kernel");
        free(faults);
        return EXIT_FAILURE;
    }
    uint32_t *prefetches = faults + slots * rounds;
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = skip_load, .sa_flags = SA_SIGINFO},
              NULL);
    measure(strtoul(arguments[1], NULL, 0), slots, rounds, faults, prefetches);
    for (size_t slot = 0; slot < slots; slot++) {
        printf("%.1f %.1f\n", typical(&faults[slot * rounds], rounds),
               typical(&prefetches[slot * rounds], rounds));
    }
    free(faults);
    return EXIT_SUCCESS;
}
