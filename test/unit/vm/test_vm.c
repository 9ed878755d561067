/* vm's choice of addresses, to the end of the window, and its sets of ranges, against a model. */
#include "interfaces/protocols/vm.h"
#include "servers/vm/area.h"
#include "servers/vm/placement.h"
#include "servers/vm/ranges.h"
#include "test/check.h"

#include <riffle/bounds.h>

#define CHUNKS    ((HEAP_LARGE_START - HEAP_START) / DIRECTORY_BYTES)
#define MODEL_END 64

uint64_t random_offset(uint64_t limit, uint64_t unit)
{
    uint64_t bits = (uint64_t)random() << 33 ^ (uint64_t)random();
    return bits % (limit / unit) * unit;
}

TEST(every_chunk_is_used_once_and_then_none)
{
    static bool is_used[CHUNKS];
    struct placement placement = {0};
    uint32_t stride = (CHUNK_PAGES / 2) + 1;
    uint64_t previous = 0;
    uint64_t rises = 0;
    for (uint64_t count = 0; count < CHUNKS; count++) {
        struct places places = {.wanted = 2};
        uint64_t address = placement_runs(&placement, stride, stride - 1, &places);
        uint64_t chunk = (address - HEAP_START) / DIRECTORY_BYTES;
        CHECK(chunk < CHUNKS && !is_used[chunk] && places.count == 1);
        CHECK(address % DIRECTORY_BYTES == 0 && places.pages[0] + stride <= CHUNK_PAGES);
        is_used[chunk] = true;
        rises += address > previous;
        previous = address;
    }
    CHECK(rises > CHUNKS * 45 / 100 && rises < CHUNKS * 55 / 100);
    CHECK_EQUAL(placement_runs(&placement, stride, stride - 1, &(struct places){.wanted = 1}), 0);
}

static int compare_starts(const void *first, const void *second)
{
    return ((const struct range *)first)->start < ((const struct range *)second)->start ? -1 : 1;
}

TEST(large_objects_never_touch_until_the_addresses_run_out)
{
    static struct range objects[100000];
    struct placement placement = {0};
    size_t count = 0;
    for (;; count++) {
        uint64_t size = random_offset(PAGE_BYTES << (random() % 23), PAGE_BYTES);
        uint64_t alignment = 1UL << (random() % 30);
        bool moves = count % 4 == 0 && count < 10000;
        uint64_t address =
            moves ? placement_move(&placement, random_offset(HEAP_END, PAGE_BYTES), size)
                  : placement_object(&placement, size, alignment);
        if (address == 0) {
            break;
        }
        CHECK(count < sizeof objects / sizeof *objects && (moves || address % alignment == 0));
        CHECK(address >= HEAP_LARGE_START && address + size < HEAP_END);
        objects[count] = (struct range){.start = address, .end = address + size};
    }
    qsort(objects, count, sizeof *objects, compare_starts);
    CHECK(count > 10000);
    for (size_t index = 1; index < count; index++) {
        CHECK(objects[index].start >= objects[index - 1].end + PAGE_BYTES);
    }
}

TEST(runs_lie_on_their_grids_and_never_overlap)
{
    static struct range runs[50000];
    struct placement placement = {0};
    size_t count = 0;
    while (count + VM_ARM_PLACES_MAX < sizeof runs / sizeof *runs) {
        uint32_t capacity = SLOT_UNIT + random_offset(PAGE_BYTES >> (random() % 6), SLOT_UNIT);
        uint32_t stride = run_pages(capacity, random() % 2) + 1;
        struct places places = {.wanted = 1 + (random() % VM_ARM_PLACES_MAX)};
        uint64_t chunk = placement_runs(&placement, stride, run_slots(capacity), &places);
        CHECK(places.count >= 1 && places.count <= places.wanted);
        for (uint32_t index = 0; index < places.count; index++) {
            uint64_t page = places.pages[index];
            CHECK(page % stride == 0 && page + stride <= CHUNK_PAGES);
            runs[count++] = (struct range){.start = chunk + (page * PAGE_BYTES),
                                           .end = chunk + ((page + stride) * PAGE_BYTES)};
        }
    }
    qsort(runs, count, sizeof *runs, compare_starts);
    for (size_t index = 1; index < count; index++) {
        CHECK(runs[index].start >= runs[index - 1].end);
    }
}

TEST(the_slots_of_a_run_are_far_apart)
{
    for (uint32_t capacity = SLOT_UNIT; capacity <= PAGE_BYTES; capacity += SLOT_UNIT) {
        uint32_t pages = run_pages(capacity, true);
        uint64_t previous_end = 0;
        for (uint32_t page = 0; page < pages; page++) {
            for (uint32_t slot = page; slot < run_slots(capacity); slot += pages) {
                uint64_t start = (page * PAGE_BYTES) + ((uint64_t)slot * capacity);
                CHECK(slot == 0 || start - previous_end >= RUN_LEAST_GAP);
                CHECK(slot < SLOTS_PER_PAGE * pages);
                previous_end = start + capacity;
            }
        }
    }
}

static struct range random_range(void)
{
    uint64_t start = random() % MODEL_END;
    uint64_t end = start + 1 + (random() % (random() % 2 ? 3 : MODEL_END));
    return (struct range){.start = start, .end = end < MODEL_END ? end : MODEL_END};
}

static uint64_t bits_of(struct range range)
{
    return UINT64_MAX >> (MODEL_END - (range.end - range.start)) << range.start;
}

TEST(a_set_of_ranges_follows_a_bitmap)
{
    struct range_set set = {0};
    uint64_t model = 0;
    for (unsigned step = 0; step < 100000; step++) {
        struct range range = random_range();
        CHECK(range_set_prepare(&set));
        if (random() % 2) {
            range_set_add(&set, range);
            model |= bits_of(range);
        } else {
            range_set_remove(&set, range);
            model &= ~bits_of(range);
        }
        range = random_range();
        CHECK_EQUAL(range_set_overlaps(&set, range), (model & bits_of(range)) != 0);
        CHECK_EQUAL(range_set_covers(&set, range), (~model & bits_of(range)) == 0);
        CHECK_EQUAL(set.count, __builtin_popcountl(model & ~(model << 1)));
        struct range gap = range_set_gap(&set, range.start);
        CHECK_EQUAL(gap.start == gap.end, (model >> range.start) & 1);
        if (gap.start < gap.end) {
            CHECK(gap.start == 0 || ((model >> (gap.start - 1)) & 1));
            CHECK_EQUAL(gap.end, model >> gap.start ? gap.start + __builtin_ctzl(model >> gap.start)
                                                    : UINT64_MAX);
        }
        struct range_set copy = {0};
        CHECK(range_set_copy(&copy, &set) && copy.count == set.count);
        CHECK_EQUAL(range_set_covers(&copy, range), range_set_covers(&set, range));
        range_set_clear(&copy);
    }
    range_set_clear(&set);
}

static struct range place(struct areas *areas, struct range_set *set, uint64_t size)
{
    uint64_t address = area_pick(areas, set, size);
    CHECK(address > MMAP_START && address + size < MMAP_END && address % PAGE_BYTES == 0);
    CHECK(!range_set_overlaps(set, (struct range){address - 1, address + size + 1}));
    CHECK(range_set_prepare(set));
    range_set_add(set, (struct range){address, address + size});
    return (struct range){address, address + size};
}

static uint64_t tables_for(struct range *ranges, size_t count)
{
    uint64_t tables = 0;
    uint64_t next = 0;
    qsort(ranges, count, sizeof *ranges, compare_starts);
    for (size_t index = 0; index < count; index++) {
        uint64_t first = ranges[index].start / DIRECTORY_BYTES;
        uint64_t end = ((ranges[index].end - 1) / DIRECTORY_BYTES) + 1;
        tables += end - (first > next ? first : next);
        next = end;
    }
    return tables;
}

TEST(mappings_stay_close_together_as_they_come_and_go)
{
    enum {
        COUNT = 40000,
        FEW = 2000
    };
    static struct range ranges[COUNT];
    const uint64_t size = 16 * PAGE_BYTES;
    struct areas areas = {0};
    struct range_set set = {0};
    place(&areas, &set, 1UL << 40);
    for (size_t step = 0; step < 2UL * COUNT; step++) {
        size_t index = step < COUNT ? step : (size_t)random() % COUNT;
        range_set_remove(&set, ranges[index]);
        ranges[index] = place(&areas, &set, size);
    }
    uint64_t least = COUNT * (size + PAGE_BYTES) / DIRECTORY_BYTES;
    CHECK(tables_for(ranges, COUNT) < least * 3 / 2);
    range_set_clear(&set);
    for (size_t index = 0; index < FEW; index++) {
        ranges[index] = place(&areas, &set, PAGE_BYTES);
    }
    CHECK(tables_for(ranges, FEW) < FEW / 5);
    range_set_clear(&set);
}
