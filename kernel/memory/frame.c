/*
 * The frame allocator: a bit for each free frame, and a summary bit for each word that has any.
 * Single frames come from the bottom and contiguous runs from the top, so that the first don't
 * break up the second. A frame is zeroed or overwritten whole before anyone sees it again. Freeing
 * doesn't wipe it: a sweep wipes those that stay free, so one that is soon reused is written only
 * once.
 */
#include "kernel/memory/frame.h"
#include "kernel/arch/x86_64/strings.h"
#include "kernel/arch/x86_64/table.h"

#define WORD_BITS 64
#define SWEEP_NS  (500 * NS_PER_MS) /* for one pass over all of memory */

static uint64_t *free_bits;
static uint64_t *summary_bits;
static uint64_t *unwiped_bits; /* of the free frames that have been used */
static uint64_t word_count;
static uint64_t sweep_word;
static uint64_t lowest_summary; /* no free frame lies below this summary word */
static uint64_t run_word;       /* where the search for a short run starts */
static uint64_t reserves[POOL_COUNT];

static void give(uint64_t number)
{
    physical_t frame = {number * PAGE_BYTES};
    uint64_t word = number / WORD_BITS;

    *frame_of(frame) = (struct frame){.kind = FRAME_FREE};
    free_bits[word] |= BIT(number % WORD_BITS);
    summary_bits[word / WORD_BITS] |= BIT(word % WORD_BITS);
    lowest_summary = smaller(lowest_summary, word / WORD_BITS);
    run_word = larger(run_word, word);
    boot.system.free_frames++;
}

void frame_show(physical_t frame, bool is_shown)
{
    if (frame_of(frame)->kind == FRAME_HIDDEN) {
        table_set_reachable(frame, is_shown);
    }
}

void frame_free(physical_t frame)
{
    uint64_t number = frame.address / PAGE_BYTES;

    frame_show(frame, true);
    give(number);
    unwiped_bits[number / WORD_BITS] |= BIT(number % WORD_BITS);
}

static void wipe(uint64_t number)
{
    physical_t frame = {number * PAGE_BYTES};

    if (!frame_of(frame)->is_wiped) {
        zero_page(direct_map(frame));
        frame_of(frame)->is_wiped = true;
    }
}

void frame_sweep(uint64_t elapsed_ns)
{
    uint64_t words = smaller(elapsed_ns, SWEEP_NS) * word_count / SWEEP_NS + 1;

    for (; words > 0; words--) {
        uint64_t *bits = &unwiped_bits[sweep_word];
        for (; *bits != 0; *bits &= *bits - 1) {
            wipe(sweep_word * WORD_BITS + __builtin_ctzl(*bits));
        }
        sweep_word = sweep_word + 1 < word_count ? sweep_word + 1 : 0;
    }
}

void frame_release(physical_t frame)
{
    if (--frame_of(frame)->references == 0) {
        frame_free(frame);
    }
}

static physical_t take(uint64_t number, enum frame_kind kind)
{
    physical_t frame = {number * PAGE_BYTES};
    uint64_t word = number / WORD_BITS;

    free_bits[word] &= ~BIT(number % WORD_BITS);
    unwiped_bits[word] &= ~BIT(number % WORD_BITS);
    if (free_bits[word] == 0) {
        summary_bits[word / WORD_BITS] &= ~BIT(word % WORD_BITS);
    }
    *frame_of(frame) = (struct frame){.references = 1, .kind = kind};
    boot.system.free_frames--;
    return frame;
}

static bool may_take(uint64_t count, enum frame_pool pool)
{
    return boot.system.free_frames >= count + reserves[pool];
}

static uint64_t lowest_free(void)
{
    while (summary_bits[lowest_summary] == 0) {
        lowest_summary++;
    }
    uint64_t word = lowest_summary * WORD_BITS + __builtin_ctzl(summary_bits[lowest_summary]);
    return word * WORD_BITS + __builtin_ctzl(free_bits[word]);
}

static physical_t take_zeroed(uint64_t number, enum frame_kind kind)
{
    wipe(number);
    return take(number, kind);
}

physical_t frame_allocate(enum frame_kind kind, enum frame_pool pool)
{
    return may_take(1, pool) ? take(lowest_free(), kind) : NO_FRAME;
}

physical_t frame_allocate_zeroed(enum frame_kind kind, enum frame_pool pool)
{
    return may_take(1, pool) ? take_zeroed(lowest_free(), kind) : NO_FRAME;
}

/* Leaves a bit at the start of each aligned run of at least `count` free frames. */
static uint64_t run_starts(uint64_t bits, uint64_t count)
{
    for (uint64_t length = 1; length < count; length *= 2) {
        uint64_t aligned = length * 2 == WORD_BITS ? 1 : UINT64_MAX / (BIT(length * 2) - 1);
        bits &= bits >> length & aligned;
    }
    return bits;
}

/* These two return the run's first frame number, or zero. */
static uint64_t find_short_run(uint64_t count)
{
    for (uint64_t tried = 0; tried < word_count; tried++) {
        uint64_t starts = run_starts(free_bits[run_word], count);
        if (starts != 0) {
            return run_word * WORD_BITS + __builtin_ctzl(starts);
        }
        run_word = (run_word == 0 ? word_count : run_word) - 1;
    }
    return 0;
}

static uint64_t find_long_run(uint64_t count)
{
    uint64_t found = 0;

    for (uint64_t word = word_count; word-- > 0;) {
        found = free_bits[word] == UINT64_MAX ? found + WORD_BITS : 0;
        if (found >= count) {
            return word * WORD_BITS;
        }
    }
    return 0;
}

physical_t frame_allocate_run(uint64_t count, enum frame_kind kind, enum frame_pool pool)
{
    if (!may_take(count, pool)) {
        return NO_FRAME;
    }
    uint64_t first = count <= WORD_BITS ? find_short_run(count) : find_long_run(count);
    for (uint64_t i = 0; first != 0 && i < count; i++) {
        take_zeroed(first + i, kind);
    }
    return (physical_t){first * PAGE_BYTES};
}

bool frame_range_has_memory(physical_t start, uint64_t size)
{
    uint64_t end = smaller(start.address + size, boot.frame_count * PAGE_BYTES);

    for (physical_t frame = start; frame.address < end; frame = physical_at(frame, PAGE_BYTES)) {
        if (frame_of(frame)->kind != FRAME_ABSENT) {
            return true;
        }
    }
    return false;
}

static void free_all(enum frame_kind kind)
{
    const struct frame *frames = direct_map(boot.frames);

    for (uint64_t number = 0; number < boot.frame_count; number++) {
        if (frames[number].kind != kind) {
            continue;
        }
        give(number);
        if (kind == FRAME_BOOT) {
            wipe(number);
        }
    }
}

void frame_init(void)
{
    word_count = round_up(boot.frame_count, WORD_BITS) / WORD_BITS;
    free_bits = direct_map(boot.free_bits);
    unwiped_bits = free_bits + word_count;
    summary_bits = unwiped_bits + word_count;
    for (enum frame_pool pool = 0; pool < POOL_COUNT; pool++) {
        reserves[pool] = reserve_frames(boot.system.total_frames, pool);
    }
    free_all(FRAME_FREE);
}

void frame_release_boot(void)
{
    free_all(FRAME_BOOT);
}
