/* Mappings and the heap. Mapping and unmapping are timed too, so no work can hide in them. */
#include "bench/micro/micro.h"

#include <sys/mman.h>

#define FAULTED_BYTES 0x100000U /* too few for a huge page */
#define MAPPED_PATH   "micro.mapped"
#define MAPPED_BLOCKS 4U
#define MAPPED_BYTES  ((size_t)MAPPED_BLOCKS * BLOCK_BYTES)
#define TOUCH_STRIDE  (10U * PAGE_WORDS)
#define LIVE_OBJECTS  256U
#define SIZE_STEP     16U
#define SIZE_STEPS    31U /* prime to LIVE_OBJECTS, so that each slot sees every size */

static int file;

static void touch_fresh_page(void)
{
    static volatile char *region;
    static size_t offset;
    if (offset == 0) {
        region =
            mmap(NULL, FAULTED_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        REQUIRE(region != MAP_FAILED);
    }
    /* The write comes first: a read would make Linux fault twice. */
    region[offset] = 1;
    REQUIRE(region[offset + 1] == 0);
    region[offset + 1] = 1;
    offset = (offset + PAGE_SIZE) % FAULTED_BYTES;
    if (offset == 0) {
        REQUIRE(munmap((void *)region, FAULTED_BYTES) == 0);
    }
}

static void open_file(void)
{
    file = open_marked_file(MAPPED_PATH, MAPPED_BLOCKS);
}

static void map_file(void)
{
    uint64_t *words = mmap(NULL, MAPPED_BYTES, PROT_READ, MAP_PRIVATE, file, 0);
    REQUIRE(words != MAP_FAILED);
    for (size_t word = 0; word < MAPPED_BYTES / sizeof(*words); word += TOUCH_STRIDE) {
        REQUIRE(words[word] == word + 1);
    }
    REQUIRE(munmap(words, MAPPED_BYTES) == 0);
}

static void replace_object(void)
{
    static uint64_t *objects[LIVE_OBJECTS];
    static uint64_t turn;
    uint64_t **slot = &objects[turn % LIVE_OBJECTS];
    REQUIRE(!*slot || **slot == turn - LIVE_OBJECTS);
    free(*slot);
    *slot = malloc(SIZE_STEP * (1 + (turn % SIZE_STEPS)));
    REQUIRE(*slot != NULL);
    **slot = turn++;
}

const struct benchmark memory_benchmarks[] = {
    {.name = "page-fault", .operate = touch_fresh_page},
    {.name = "mmap", .operate = map_file, .set_up = open_file},
    {.name = "malloc", .operate = replace_object},
    {0},
};
