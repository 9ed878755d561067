/* Thread-local storage, the index of the unwind tables, and large alignments. */
#define _DEFAULT_SOURCE
#define OPEN placer_open_program

#include "fixture.h"

#include <sys/mman.h>

#define SEEDS        50
#define WINDOW_BYTES (64UL << 20)
#define ZERO_BYTES   (1 << 20)
#define FUNCTIONS    4

enum {
    NUMBERS = 4,
    POINTER = NUMBERS,
    ZEROS,
    VARIABLES
};

static struct placer_symbol symbol_named(const char *name)
{
    struct placer_symbol symbol;

    CHECK(placer_find_symbol(&placer, name, &symbol));
    return symbol;
}

/* Replaces the placement before it. */
static void place(uint32_t seed)
{
    static void *window;
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | (window != NULL ? MAP_FIXED : 0);
    struct placer_request request = request_for(seed);

    window = mmap(window, WINDOW_BYTES, PROT_READ | PROT_WRITE, flags, -1, 0);
    request.window_start = (uint64_t)window;
    request.window_end = request.window_start + WINDOW_BYTES;
    CHECK_EQUAL(plan(request), 0);
    for (unsigned i = 0; i < placer.segment_count; i++) {
        const struct placer_segment *segment = &placer.segments[i];
        placer_emit(&placer, i, (void *)segment->address);
        if ((segment->access & PLACER_EXECUTE) != 0) {
            CHECK_EQUAL(mprotect((void *)segment->address, segment->size, PROT_READ | PROT_EXEC),
                        0);
        }
    }
}

/* UBSan would look for a type signature before the function. */
__attribute__((no_sanitize("function"))) static void call(const char *name, void *argument)
{
    ((void (*)(void *))symbol_named(name).address)(argument);
}

static long initial_value(long offset)
{
    const struct placer_thread_storage *storage = &placer.thread_storage;
    uint64_t within = storage->size + (uint64_t)offset;

    CHECK(within <= storage->image_size - sizeof(long));
    return *(const long *)(storage->image + within);
}

TEST(each_way_to_a_thread_local_variable_finds_its_initial_value)
{
    const struct placer_thread_storage *storage = &placer.thread_storage;
    unsigned ascending = 0;
    long offsets[VARIABLES];

    load_sample();
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        place(seed);
        call("find_variables", offsets);
        for (int i = 0; i < NUMBERS; i++) {
            CHECK_EQUAL(initial_value(offsets[i]), 11 * (i + 1));
        }
        CHECK_EQUAL(initial_value(offsets[POINTER]), symbol_named("aligned").address);
        CHECK(storage->alignment == 128 && storage->size % 128 == 0 && offsets[POINTER] % 128 == 0);
        CHECK(storage->size + (uint64_t)offsets[ZEROS] >= storage->image_size);
        CHECK(offsets[ZEROS] + ZERO_BYTES <= 0 && storage->image_size < PAGE_BYTES);
        ascending += offsets[0] < offsets[1];
    }
    CHECK(ascending > SEEDS / 5 && ascending < SEEDS - SEEDS / 5);
}

TEST(a_component_may_have_no_thread_local_variable)
{
    struct placer_request request = request_for(1);

    load_sample();
    CHECK_EQUAL(placer_open(&placer, file, file_size), 0);
    free(scratch);
    scratch = malloc(placer.scratch_size);
    CHECK_EQUAL(placer_plan(&placer, &request, scratch), -ENOEXEC);
    CHECK(strstr(placer.error, "only a program may have thread-local storage") != NULL);
}

TEST(the_unwind_index_lists_each_function_by_address)
{
    struct index {
        uint8_t encodings[4];
        int32_t section;
        uint32_t count;
        struct {
            int32_t function;
            int32_t description;
        } rows[FUNCTIONS];
    };
    struct description {
        uint32_t length;
        uint32_t common;
        int32_t function;
        uint32_t size;
    };
    const char *bounds[2];
    struct placer_symbol function;

    load_sample();
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        place(seed);
        call("_start", (void *)bounds);
        const struct index *index = (const struct index *)bounds[0];
        CHECK(bounds[1] - bounds[0] == sizeof *index && index->count == FUNCTIONS);
        for (int i = 0; i < FUNCTIONS; i++) {
            const char *start = bounds[0] + index->rows[i].function;
            const struct description *found =
                (const void *)(bounds[0] + index->rows[i].description);
            CHECK(i == 0 || index->rows[i - 1].function < index->rows[i].function);
            CHECK(placer_function_at(&placer, (uint64_t)start, &function));
            CHECK(function.body == (uint64_t)start && function.size == found->size);
            CHECK_EQUAL((uint64_t)&found->function + (uint64_t)found->function, function.body);
        }
    }
}

TEST(objects_and_entries_keep_their_alignment)
{
    load_sample();
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        CHECK_EQUAL(plan(request_for(seed)), 0);
        CHECK_EQUAL(symbol_named("aligned").address % 16384, 0);
        CHECK_EQUAL(symbol_named("method").address % 2, 0);
        CHECK(symbol_named("method").address != symbol_named("method").body);
    }
}
