#include "kernel/move/move_memory.h"
#include "kernel/calls.h"
#include "kernel/memory/frame.h"

static uint64_t claims[COMPONENT_SLOTS];
static uint64_t wanted; /* `withheld` is less during a move */
static uint64_t withheld;
static uint64_t free_before_loan;
static bool is_lent;

static uint64_t heaps_floor(void)
{
    return reserve_frames(boot.system.total_frames, POOL_COMPONENT_HEAPS);
}

/* So much of a claim is met by the reserve that programs must leave in any case. */
static uint64_t standing_frames(void)
{
    return heaps_floor() / 2;
}

static uint64_t beyond(uint64_t amount, uint64_t level)
{
    return amount - smaller(amount, level);
}

static void withhold(uint64_t frames)
{
    boot.system.free_frames += withheld - frames;
    withheld = frames;
}

static void withhold_down_to(uint64_t free_frames)
{
    withhold(smaller(wanted, withheld + beyond(boot.system.free_frames, free_frames)));
}

int move_memory_claim(const struct process *component, uint64_t frames)
{
    uint64_t *claim = &claims[ENDPOINT_SLOT(component->endpoint)];
    uint64_t largest = frames;

    for (const uint64_t *other = claims; other < claims + COMPONENT_SLOTS; other++) {
        largest = other == claim ? largest : larger(largest, *other);
    }
    uint64_t needed = beyond(largest, standing_frames());
    uint64_t more = beyond(needed, wanted);
    if (frames > *claim &&
        beyond(boot.system.free_frames, heaps_floor() + standing_frames()) <= more) {
        return -ENOMEM;
    }
    *claim = frames;
    wanted = needed;
    withhold(smaller(wanted, withheld + more));
    return 0;
}

uint64_t move_memory_claim_of(const struct process *component)
{
    return claims[ENDPOINT_SLOT(component->endpoint)];
}

/* The margin is for their images and stacks, and for what the old instances take meanwhile. */
bool move_memory_has(uint64_t frames)
{
    return boot.system.free_frames + withheld >= frames + heaps_floor() + standing_frames();
}

bool move_memory_is_lent(void)
{
    return is_lent;
}

void move_memory_lend(void)
{
    if (!is_lent) {
        free_before_loan = boot.system.free_frames;
        is_lent = true;
        withhold(0);
    }
}

void move_memory_end_loan(void)
{
    if (is_lent) {
        is_lent = false;
        withhold_down_to(free_before_loan);
    }
}

void move_memory_refill(void)
{
    if (!is_lent) {
        withhold_down_to(heaps_floor());
    }
}

int64_t serve_kernel_move_claim(struct process *caller, uint64_t frames)
{
    return move_memory_claim(caller, frames);
}
