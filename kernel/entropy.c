#include "kernel/entropy.h"
#include "kernel/arch/x86_64/instructions.h"
#include "kernel/boot_info.h"
#include "kernel/calls.h"
#include "kernel/memory/copy.h"
#include <riffle/random.h>
#include <string.h>

#define MAX_BYTES_A_CALL 256
#define TIMINGS_A_MIX    RANDOM_SEED_SIZE

static struct random generator;
static uint8_t timings[TIMINGS_A_MIX];
static unsigned timing_count;

void entropy_init(void)
{
    random_seed(&generator, boot.seed);
    memset(boot.seed, 0, sizeof boot.seed);
}

uint64_t entropy_below(uint64_t limit)
{
    return random_below(&generator, limit);
}

static void stir(const void *bytes, size_t size, enum entropy_source source)
{
    if (!boot.system.options.seeded) {
        random_mix(&generator, bytes, size);
        boot.system.entropy_sources |= source;
    }
}

void entropy_note_timing(void)
{
    uint64_t stamp = time_stamp();

    timings[timing_count++] = (uint8_t)(stamp ^ stamp >> 8);
    if (timing_count == TIMINGS_A_MIX) {
        stir(timings, sizeof timings, ENTROPY_TIMING);
        timing_count = 0;
    }
}

/* They are somebody's seed or key, and would stay on the kernel's stack. */
static void forget(void *bytes, size_t size)
{
    memset(bytes, 0, size);
    __asm__ volatile("" : : "r"(bytes) : "memory");
}

int64_t serve_kernel_random(struct process *, virtual_t memory, size_t size)
{
    uint8_t bytes[MAX_BYTES_A_CALL];

    if (size > sizeof bytes) {
        return -EINVAL;
    }
    random_fill(&generator, bytes, size);
    /* A new key, so that a later leak of the generator does not give away a layout's seed. */
    random_mix(&generator, NULL, 0);
    int result = copy_out(memory, bytes, size);
    forget(bytes, size);
    return result;
}

int64_t serve_kernel_entropy_add(struct process *, virtual_t memory, size_t size)
{
    uint8_t bytes[MAX_BYTES_A_CALL];

    if (size > sizeof bytes) {
        return -EINVAL;
    }
    int result = copy_in(bytes, memory, size);
    if (result == 0 && size >= RANDOM_SEED_SIZE) {
        stir(bytes, size, ENTROPY_DEVICE);
    }
    forget(bytes, size);
    return result;
}
