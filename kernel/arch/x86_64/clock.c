#include "kernel/arch/x86_64/clock.h"
#include "kernel/arch/x86_64/instructions.h"
#include "kernel/panic.h"

#define PIT_COUNTER   0x40
#define PIT_COMMAND   0x43
#define PIT_ONE_SHOT  0x30
#define PIT_READ_BACK 0xc2 /* latches counter 0's status and count */
#define PIT_EXPIRED   BIT(7)
#define PIT_LOADING   BIT(6)
#define PIT_HZ        1193182UL
#define PIT_MAX_COUNT 0xffffUL

#define CALIBRATION_COUNTS     12000 /* 10 ms */
#define CALIBRATION_PRECISION  2000  /* parts */
#define MOST_SAMPLES_PER_COUNT 1000000
#define SCALE_SHIFT            32

/* The TSC was between `before` and `after` when the timer stood at `count`. */
struct sample {
    uint64_t before;
    uint64_t after;
    uint64_t count;
    uint8_t status;
};

static uint64_t ns_per_cycle; /* shifted by SCALE_SHIFT */
static uint64_t first_cycle;

static void start_count(uint64_t count)
{
    port_out8(PIT_COMMAND, PIT_ONE_SHOT);
    port_out8(PIT_COUNTER, (uint8_t)count);
    port_out8(PIT_COUNTER, (uint8_t)(count >> 8));
}

/* The first sample whose count is not `last_count`. A timer that is gated or absent gives none. */
static __attribute__((noinline)) struct sample take_sample(uint64_t last_count)
{
    for (unsigned tries = 0; tries < MOST_SAMPLES_PER_COUNT; tries++) {
        struct sample sample;
        sample.before = time_stamp();
        port_out8(PIT_COMMAND, PIT_READ_BACK);
        sample.after = time_stamp();
        sample.status = port_in8(PIT_COUNTER);
        sample.count = port_in8(PIT_COUNTER);
        sample.count |= (uint64_t)port_in8(PIT_COUNTER) << 8;
        if (!(sample.status & PIT_LOADING) && sample.count != last_count) {
            return sample;
        }
    }
    panic("the 8254 timer doesn't count: turn its clock gating off in the firmware's set-up");
}

/* Fails if the machine was held up, as an emulated one may be, at a moment that matters. */
static bool calibrate(uint64_t precision)
{
    start_count(PIT_MAX_COUNT);
    /* An emulator is slow the first time. */
    struct sample first = take_sample(take_sample(UINT64_MAX).count);
    struct sample last = first;

    while (!(last.status & PIT_EXPIRED) && first.count - last.count < CALIBRATION_COUNTS) {
        last = take_sample(last.count);
    }
    uint64_t cycles = last.before - first.before;
    uint64_t doubt = (first.after - first.before) + (last.after - last.before);
    if ((last.status & PIT_EXPIRED) || doubt * precision > cycles) {
        return false;
    }
    ns_per_cycle = ((first.count - last.count) * NS_PER_SECOND / PIT_HZ << SCALE_SHIFT) / cycles;
    return true;
}

void clock_init(void)
{
    uint64_t precision = CALIBRATION_PRECISION;

    while (!calibrate(precision)) {
        precision /= 2;
    }
    first_cycle = time_stamp();
}

uint64_t clock_now(void)
{
    return (uint64_t)((unsigned __int128)(time_stamp() - first_cycle) * ns_per_cycle >>
                      SCALE_SHIFT);
}

void clock_set_alarm(uint64_t delay_ns)
{
    uint64_t count = smaller(delay_ns, NS_PER_SECOND) * PIT_HZ / NS_PER_SECOND + 2;

    start_count(smaller(count, PIT_MAX_COUNT));
}
