/* What a placement promises: it runs, it repeats, it keeps to its window, and it pads with traps.
 */
#define _DEFAULT_SOURCE

#include "fixture.h"

#include <sys/mman.h>

#define SEEDS        50
#define WINDOW_BYTES (64UL << 20)
#define OPCODE_TRAP  0xcc
#define JUMP_BYTES   5

static struct placer_symbol symbol_named(const char *name)
{
    struct placer_symbol symbol;

    CHECK(placer_find_symbol(&placer, name, &symbol));
    return symbol;
}

static unsigned segment_of(const char *name)
{
    uint64_t address = symbol_named(name).body;
    unsigned index = 0;

    while (address - placer.segments[index].address >= placer.segments[index].size) {
        CHECK(++index < placer.segment_count);
    }
    return index;
}

static void map_segment(unsigned index)
{
    const struct placer_segment *segment = &placer.segments[index];
    void *memory = (void *)segment->address;

    CHECK_EQUAL(mprotect(memory, segment->size, PROT_READ | PROT_WRITE), 0);
    if (!segment->is_zero) {
        placer_emit(&placer, index, memory);
    }
    if ((segment->access & PLACER_WRITE) == 0) {
        int execute = (segment->access & PLACER_EXECUTE) != 0 ? PROT_EXEC : 0;
        CHECK_EQUAL(mprotect(memory, segment->size, PROT_READ | execute), 0);
    }
}

/* UBSan would look for a type signature before the function. */
__attribute__((no_sanitize("function"))) static long run_entry(void)
{
    return ((long (*)(void))placer.entry)();
}

TEST(placed_code_runs)
{
    load_sample();
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        void *window = mmap(NULL, WINDOW_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        struct placer_request request = request_for(seed);
        request.window_start = (uint64_t)window;
        request.window_end = request.window_start + WINDOW_BYTES;
        CHECK_EQUAL(plan(request), 0);
        for (unsigned i = 0; i < placer.segment_count; i++) {
            map_segment(i);
        }
        CHECK_EQUAL(run_entry(), 1000 + 9 + 5 + 'h');
        CHECK_EQUAL(*(uint64_t *)symbol_named("operation").address, symbol_named("triple").address);
        munmap(window, WINDOW_BYTES);
    }
}

static uint64_t distance_with_seed(uint32_t seed)
{
    CHECK_EQUAL(plan(request_for(seed)), 0);
    return symbol_named("first").address - symbol_named("second").address;
}

TEST(a_seed_repeats_and_seeds_differ)
{
    load_sample();
    uint64_t distance = distance_with_seed(1);
    uint64_t entry = placer.entry;
    CHECK(distance_with_seed(2) != distance && placer.entry != entry);
    CHECK(distance_with_seed(1) == distance && placer.entry == entry);
}

TEST(segments_keep_to_a_window_at_the_top_of_memory)
{
    load_sample();
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        struct placer_request request = request_for(seed);
        request.window_start = UINT64_MAX - WINDOW_BYTES;
        request.window_end = UINT64_MAX;
        CHECK_EQUAL(plan(request), 0);
        uint64_t end = request.window_start;
        for (unsigned i = 0; i < placer.segment_count; i++) {
            const struct placer_segment *segment = &placer.segments[i];
            CHECK(segment->address > end && segment->address + segment->size > segment->address);
            CHECK_EQUAL((segment->address | segment->size) % PAGE_BYTES, 0);
            end = segment->address + segment->size;
        }
        CHECK_EQUAL(symbol_named("aligned").address % 256, 0);
    }
}

TEST(each_kind_of_section_has_its_segment)
{
    load_sample();
    CHECK_EQUAL(plan(request_for(1)), 0);
    CHECK_EQUAL(placer.segments[segment_of("triple")].access, PLACER_READ | PLACER_EXECUTE);
    CHECK_EQUAL(placer.segments[segment_of("greeting")].access, PLACER_READ);
    CHECK_EQUAL(placer.segments[segment_of("first")].access, PLACER_READ | PLACER_WRITE);
    CHECK_EQUAL(segment_of("second"), segment_of("first"));
    CHECK(segment_of("buffer") != segment_of("first"));
    CHECK(placer.segments[segment_of("large")].is_zero);
}

TEST(text_is_functions_entries_and_traps)
{
    load_sample();
    CHECK_EQUAL(plan(request_for(1)), 0);
    const struct placer_segment *text = &placer.segments[segment_of("triple")];
    uint8_t *bytes = malloc(text->size);
    struct placer_symbol function;
    uint64_t code = 0;

    placer_emit(&placer, segment_of("triple"), bytes);
    for (uint64_t offset = 0; offset < text->size; offset++) {
        if (placer_function_at(&placer, text->address + offset, &function)) {
            code++;
        } else {
            CHECK_EQUAL(bytes[offset], OPCODE_TRAP);
        }
    }
    CHECK_EQUAL(code, JUMP_BYTES + symbol_named("triple").size + symbol_named("construct").size +
                          symbol_named("read_numbers").size + symbol_named("_start").size);
    CHECK(placer_function_at(&placer, symbol_named("triple").address, &function));
    CHECK_STRING(function.name, "triple");
    free(bytes);
}

TEST(the_policy_sets_the_padding)
{
    struct placer_policy policy = {.version = PLACER_POLICY_VERSION};
    struct placer_request request = request_for(1);

    load_sample();
    request.policy = &policy;
    CHECK_EQUAL(plan(request), 0);
    CHECK_EQUAL(symbol_named("aligned").address - symbol_named("first").address, 256);
    CHECK_EQUAL(symbol_named("triple").address, symbol_named("triple").body);

    policy.transformations = PLACER_MOVE_DATA;
    policy.minimum = policy.maximum = 1000;
    CHECK_EQUAL(plan(request), 0);
    CHECK(placer.segments[segment_of("large")].size > symbol_named("large").size + 160000);

    policy.padding = PLACER_PADDING_ABSOLUTE;
    policy.minimum = policy.maximum = 50000;
    CHECK_EQUAL(plan(request), 0);
    CHECK(labs((long)(symbol_named("second").address - symbol_named("first").address)) > 50000);

    policy.maximum = 1;
    CHECK_EQUAL(plan(request), -EINVAL);
}

TEST(a_small_window_is_refused)
{
    struct placer_request request = request_for(1);

    load_sample();
    request.window_end = request.window_start + PAGE_BYTES;
    CHECK_EQUAL(plan(request), -ENOMEM);
    request.window_end = 0;
    CHECK_EQUAL(plan(request), -ENOMEM);
}
