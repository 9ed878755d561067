/*
 * The heap's use of memory and of addresses, as lines of `name value`. Memory is counted for the
 * whole machine, so nothing else may run.
 *
 *     heap_scale live COUNT            keeps so many 32-byte objects
 *     heap_scale pairs COUNT [EVERY]   allocates and frees so many, but for one in EVERY
 *     heap_scale forked COUNT          does so, then forks, and the child does it again
 *     heap_scale exhaust SIZE          allocates until malloc fails, then frees all
 */
#include "probe.h"

#include <errno.h>
#include <limits.h>
#include <malloc.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define OBJECT_SIZE       32
#define CHUNK_BYTES       DIRECTORY_BYTES
#define CHUNKS_A_GIGABYTE ((1UL << 30) / CHUNK_BYTES)

struct link {
    struct link *next;
    size_t number;
};

static struct system_info at_start;

/* Whether an address comes twice is known from two bitmaps, if no chunk is ever entered again. */
static uint8_t chunks_entered[(HEAP_END - HEAP_START) / CHUNK_BYTES / CHAR_BIT];
static uint8_t seen_in_chunk[CHUNK_BYTES / OBJECT_SIZE / CHAR_BIT];
static uint64_t chunk;

/* A program that handles the lack of memory uses pages that it had not used before. */
static volatile char untouched[8 * PAGE_BYTES];

static void print(const char *name, long value)
{
    printf("%s %ld\n", name, value);
}

static void print_memory(const char *bytes_name, const char *tables_name)
{
    malloc_trim(0);
    struct system_info now = system_now();
    print(bytes_name, (long)((at_start.free_frames - now.free_frames) * PAGE_BYTES));
    print(tables_name, (long)(now.table_frames - at_start.table_frames));
}

static bool test_and_set(uint8_t *bits, uint64_t number)
{
    bool was_set = bits[number / CHAR_BIT] & (1U << (number % CHAR_BIT));
    bits[number / CHAR_BIT] |= 1U << (number % CHAR_BIT);
    return was_set;
}

static void keep_live(size_t size, size_t limit)
{
    struct link *list = NULL;
    size_t count = 0;
    for (struct link *link; count < limit && (link = malloc(size)) != NULL; list = link) {
        *link = (struct link){.next = list, .number = count++};
    }
    print("out-of-memory", count < limit && errno == ENOMEM);
    for (size_t page = 0; count < limit && page < sizeof untouched / PAGE_BYTES; page++) {
        untouched[page * PAGE_BYTES] = 1;
    }
    print("objects", (long)count);
    print_memory("bytes", "tables");
    while (list != NULL) {
        struct link *next = list->next;
        if (list->number != --count) {
            abort();
        }
        free(list);
        list = next;
    }
    print_memory("bytes-left", "tables-left");
}

static void make_pairs(size_t count, size_t survivor_every)
{
    long repeats = 0;
    long chunks = 0;
    long pinned_chunks = 0;
    long survivors = 0;
    bool is_pinned = false;
    for (size_t done = 1; done <= count; done++) {
        char *object = malloc(OBJECT_SIZE);
        uint64_t offset = (uintptr_t)object - HEAP_START;
        *object = 1;
        if (offset / CHUNK_BYTES != chunk) {
            chunk = offset / CHUNK_BYTES;
            repeats += test_and_set(chunks_entered, chunk);
            memset(seen_in_chunk, 0, sizeof seen_in_chunk);
            chunks++;
            is_pinned = false;
        }
        repeats += test_and_set(seen_in_chunk, offset % CHUNK_BYTES / OBJECT_SIZE);
        if (done % survivor_every == 0) {
            survivors++; /* NOLINT(clang-analyzer-unix.Malloc): it stays on purpose */
            pinned_chunks += !is_pinned;
            is_pinned = true;
        } else {
            free(object);
        }
    }
    print("repeats", repeats);
    print("chunks", chunks);
    print("survivors", survivors);
    print("pinned-chunks", pinned_chunks);
    print_memory("bytes-left", "tables-left");
}

/* The child's lines come last. It inherits the bitmaps, so it counts the parent's addresses too. */
static void make_pairs_across_fork(size_t count)
{
    make_pairs(count, SIZE_MAX);
    uint64_t gigabyte = chunk / CHUNKS_A_GIGABYTE;
    (void)fflush(stdout);
    if (fork() == 0) {
        make_pairs(count, SIZE_MAX);
        print("new-gigabytes", chunk / CHUNKS_A_GIGABYTE != gigabyte);
    } else {
        (void)wait(NULL);
    }
}

int main(int count, char **arguments)
{
    if (count < 3) {
        (void)fputs("usage: heap_scale live|pairs|forked|exhaust NUMBER [EVERY]\n", stderr);
        return 2;
    }
    /* The bitmaps and stdio get their frames now, so that they are not counted. */
    memset(chunks_entered, 0, sizeof chunks_entered);
    memset(seen_in_chunk, 0, sizeof seen_in_chunk);
    print("object-size", OBJECT_SIZE);
    at_start = system_now();
    size_t number = strtoul(arguments[2], NULL, 10);
    if (strcmp(arguments[1], "pairs") == 0) {
        make_pairs(number, count > 3 ? strtoul(arguments[3], NULL, 10) : SIZE_MAX);
    } else if (strcmp(arguments[1], "forked") == 0) {
        make_pairs_across_fork(number);
    } else if (strcmp(arguments[1], "live") == 0) {
        keep_live(OBJECT_SIZE, number);
    } else {
        keep_live(number, SIZE_MAX);
    }
    return 0;
}
