/* Late-bound numbers, as the placed code of the sample reads them. */
#define _DEFAULT_SOURCE

#include "fixture.h"

#include <sys/mman.h>

#define SEEDS 2000

/* As the sample's table has them. */
#define LOCALS    3
#define START     64
#define STEP      16
#define POSITIONS 36
#define PADDINGS  16
#define END       (START + 16 + 48 + 320 + (POSITIONS - 1) * STEP)
static const long sizes[LOCALS] = {16, 48, 320};

struct numbers {
    long locals[LOCALS];
    long padding;
    uint16_t cycle[4];
    long first_plus_8;
};

/* UBSan would look for a type signature before the function. */
__attribute__((no_sanitize("function"))) static struct numbers draw(uint32_t seed)
{
    struct placer_symbol reader;
    struct numbers numbers;
    unsigned text = 0;

    CHECK_EQUAL(plan(request_for(seed)), 0);
    CHECK(placer_find_symbol(&placer, "read_numbers", &reader));
    while ((placer.segments[text].access & PLACER_EXECUTE) == 0) {
        text++;
    }
    size_t size = placer.segments[text].size;
    uint8_t *code = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    placer_emit(&placer, text, code);
    CHECK_EQUAL(mprotect(code, size, PROT_READ | PROT_EXEC), 0);
    ((void (*)(struct numbers *))(code + (reader.body - placer.segments[text].address)))(&numbers);
    munmap(code, size);
    return numbers;
}

TEST(locals_keep_to_their_zone_and_never_overlap)
{
    load_sample();
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        struct numbers numbers = draw(seed);
        for (unsigned i = 0; i < LOCALS; i++) {
            long offset = numbers.locals[i];
            CHECK(offset >= START && offset + sizes[i] <= END && offset % STEP == 0);
            for (unsigned j = 0; j < i; j++) {
                CHECK(offset >= numbers.locals[j] + sizes[j] ||
                      offset + sizes[i] <= numbers.locals[j]);
            }
        }
        CHECK_EQUAL(numbers.first_plus_8, numbers.locals[0] + 8);
    }
}

TEST(every_order_and_every_padding_is_drawn)
{
    unsigned orders = 0;
    unsigned paddings = 0;

    load_sample();
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        struct numbers numbers = draw(seed);
        const long *at = numbers.locals;
        orders |= 1U << ((at[0] < at[1]) * 4 + (at[1] < at[2]) * 2 + (at[0] < at[2]));
        CHECK(numbers.padding % STEP == 0 && numbers.padding / STEP < PADDINGS);
        paddings |= 1U << (numbers.padding / STEP);
    }
    CHECK_EQUAL(__builtin_popcount(orders), 6);
    CHECK_EQUAL(__builtin_popcount(paddings), PADDINGS);
}

TEST(a_cycle_repeats_to_fill_its_word)
{
    load_sample();
    struct numbers numbers = draw(1);
    for (unsigned i = 1; i < 4; i++) {
        CHECK_EQUAL(numbers.cycle[i], numbers.cycle[0]);
    }
    CHECK(draw(2).cycle[0] != numbers.cycle[0]);
}

TEST(a_seed_repeats_its_numbers)
{
    load_sample();
    struct numbers first = draw(1);
    struct numbers other = draw(2);
    struct numbers again = draw(1);
    CHECK(memcmp(&first, &again, sizeof first) == 0);
    CHECK(memcmp(&first, &other, sizeof first) != 0);
}
