/* The microbenchmarks. Each file has those of one kind, and all of it builds for Linux too. */
#ifndef BENCH_MICRO_MICRO_H
#define BENCH_MICRO_MICRO_H

#include "bench/require.h"

#define BLOCK_BYTES 0x10000 /* what one operation of a bandwidth benchmark moves */
#define PAGE_SIZE   0x1000
#define BLOCK_WORDS (BLOCK_BYTES / sizeof(uint64_t))
#define PAGE_WORDS  (PAGE_SIZE / sizeof(uint64_t))

/* A list of these ends with an empty one. Only `operate` is timed, and only it is needed. */
struct benchmark {
    const char *name;
    void (*operate)(void);
    void (*set_up)(void);
    void (*tear_down)(void);
};

extern const struct benchmark call_benchmarks[];
extern const struct benchmark file_benchmarks[];
extern const struct benchmark memory_benchmarks[];
extern const struct benchmark process_benchmarks[];
extern const struct benchmark stream_benchmarks[];
extern const struct benchmark thread_benchmarks[];

/* The path that this program was started by. With EXIT_OPTION, it only exits with EXIT_MARK. */
extern const char *own_path;
#define EXIT_OPTION "--exit"
#define EXIT_MARK   42

/* Leaves out of the result the time since `start_ns`. */
void discount_since(uint64_t start_ns);

/* Makes a file of so many marked blocks, unless it is there already, and opens it for reading. */
int open_marked_file(const char *path, uint64_t blocks);

/* Each page of a block opens with its number, which is checked at next to no cost. */
static inline void mark_block(uint64_t *block, uint64_t number)
{
    for (size_t word = 0; word < BLOCK_WORDS; word += PAGE_WORDS) {
        block[word] = (number * BLOCK_WORDS) + word + 1;
    }
}

static inline void require_marks(const uint64_t *block, uint64_t number)
{
    for (size_t word = 0; word < BLOCK_WORDS; word += PAGE_WORDS) {
        REQUIRE(block[word] == (number * BLOCK_WORDS) + word + 1);
    }
}

#endif
