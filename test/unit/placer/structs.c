/* Late-bound structs: their layouts, their initial data, and tables that lie about them. */
#include "fixture.h"
#include "lib/placer/state.h"

#define SEEDS       2000
#define OUTER_BYTES 64

struct offsets {
    uint64_t low, high, count, inner, pointer, inner_high;
};

/* Returns its address. */
static uint64_t read_symbol(const char *name, void *to, size_t size)
{
    struct placer_symbol symbol;

    CHECK(placer_find_symbol(&placer, name, &symbol));
    for (unsigned i = 0; i < placer.segment_count; i++) {
        uint64_t offset = symbol.body - placer.segments[i].address;
        if (offset < placer.segments[i].size) {
            uint8_t *contents = malloc(placer.segments[i].size);
            placer_emit(&placer, i, contents);
            memcpy(to, contents + offset, size);
            free(contents);
        }
    }
    return symbol.body;
}

static struct offsets draw_offsets(uint32_t seed)
{
    struct offsets offsets = {0};

    CHECK_EQUAL(plan(request_for(seed)), 0);
    read_symbol("offsets", &offsets, sizeof offsets);
    return offsets;
}

static uint64_t value_at(const uint8_t *bytes, size_t size)
{
    uint64_t value = 0;

    memcpy(&value, bytes, size);
    return value;
}

TEST(initial_data_follows_each_layout_and_every_order_is_drawn)
{
    unsigned orders = 0;

    load_sample();
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        struct offsets at = draw_offsets(seed);
        uint8_t pair[2][OUTER_BYTES];
        uint64_t address = read_symbol("pair", pair, sizeof pair);

        CHECK(at.count % 4 == 0 && at.inner % 8 == 0 && at.pointer % 8 == 0 && at.high % 8 == 0);
        CHECK_EQUAL(at.inner_high, at.inner + at.high);
        for (unsigned i = 0; i < 2; i++) {
            CHECK_EQUAL(value_at(pair[i], 8), 100 * i + 100);
            CHECK_EQUAL(value_at(pair[i] + at.count, 4), 100 * i + 101);
            CHECK_EQUAL(value_at(pair[i] + at.inner + at.low, 2), 100 * i + 102);
            CHECK_EQUAL(value_at(pair[i] + at.inner_high, 8), 100 * i + 103);
            CHECK_EQUAL(value_at(pair[i] + at.pointer, 8), i * (address + at.count));
        }
        orders |= 1U << ((at.count < at.inner) * 4 + (at.inner < at.pointer) * 2 +
                         (at.count < at.pointer));
    }
    CHECK_EQUAL(__builtin_popcount(orders), 6);
}

static struct placer_number *table_of_sample(void)
{
    load_sample();
    CHECK_EQUAL(plan(request_for(0)), 0);
    return (struct placer_number *)placer.state->number_table;
}

#define CHECK_REFUSED(row, field, value)                                                           \
    do {                                                                                           \
        table_of_sample()[row].field = (value);                                                    \
        CHECK_EQUAL(plan(request_for(0)), -ENOEXEC);                                               \
    } while (0)

TEST(a_table_that_would_lead_outside_is_refused)
{
    CHECK_REFUSED(0, positions, 0);
    CHECK_REFUSED(0, positions, UINT32_MAX);
    CHECK_REFUSED(3, size, UINT32_MAX);
    CHECK_REFUSED(3, size, 2 * OUTER_BYTES); /* the second struct would leave the variable */
    CHECK_REFUSED(4, start, 0);              /* before what moves */
    CHECK_REFUSED(4, step, 3);
    CHECK_REFUSED(4, step, 1U << 31); /* no order fits */
    CHECK_REFUSED(6, size, OUTER_BYTES);
    CHECK_REFUSED(7, size, 1); /* a member, and no struct */
    CHECK_REFUSED(7, positions, 3);
    CHECK_REFUSED(7, step, UINT32_MAX);
    CHECK_REFUSED(9, start, 9); /* itself */
    CHECK_REFUSED(9, step, 7);
}
