/*
 * The heap's use of memory and of addresses, as lines of `name value`. Memory is counted for the
 * whole machine, so nothing else may run.
 *
 *     heap_scale live COUNT            keeps so many 32-byte objects
 *     heap_scale pairs COUNT           allocates and frees so many
 *     heap_scale forked COUNT          does so, then forks, and the child does it again
 *     heap_scale grow STEPS            makes one array longer so many times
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
#define GROWTH_BYTES      1000
#define UNIT_BYTES        16
#define RECENT_CHUNKS     16
#define CHUNK_BYTES       DIRECTORY_BYTES
#define CHUNKS_A_GIGABYTE ((1UL << 30) / CHUNK_BYTES)

struct link {
    struct link *next;
    size_t number;
};

static struct system_info at_start;

/* Whether an address comes twice is known from bitmaps, if no old chunk is ever entered again. */
static uint8_t chunks_entered[(HEAP_END - HEAP_START) / CHUNK_BYTES / CHAR_BIT];
static struct recent_chunk {
    uint64_t number;
    uint64_t last_use;
    uint8_t seen[CHUNK_BYTES / UNIT_BYTES / CHAR_BIT];
} recent[RECENT_CHUNKS];
static uint64_t uses;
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

static bool is_repeat(uint64_t offset, long *chunks)
{
    struct recent_chunk *found = recent;
    bool was_seen = false;
    chunk = offset / CHUNK_BYTES;
    for (struct recent_chunk *it = recent; it < recent + RECENT_CHUNKS && found->number != chunk;
         it++) {
        found = it->number == chunk || it->last_use < found->last_use ? it : found;
    }
    if (found->number != chunk) {
        found->number = chunk;
        was_seen = test_and_set(chunks_entered, chunk);
        memset(found->seen, 0, sizeof found->seen);
        ++*chunks;
    }
    found->last_use = ++uses;
    for (size_t byte = 0; byte < OBJECT_SIZE; byte += UNIT_BYTES) {
        was_seen |= test_and_set(found->seen, (offset + byte) % CHUNK_BYTES / UNIT_BYTES);
    }
    return was_seen;
}

static void make_pairs(size_t count)
{
    long repeats = 0;
    long chunks = 0;
    for (size_t done = 0; done < count; done++) {
        char *object = malloc(OBJECT_SIZE);
        *object = 1;
        repeats += is_repeat((uintptr_t)object - HEAP_START, &chunks);
        free(object);
    }
    print("repeats", repeats);
    print("chunks", chunks);
    print_memory("bytes-left", "tables-left");
}

/* The child's lines come last. It inherits the bitmaps, so it counts the parent's addresses too. */
static void make_pairs_across_fork(size_t count)
{
    make_pairs(count);
    uint64_t gigabyte = chunk / CHUNKS_A_GIGABYTE;
    (void)fflush(stdout);
    if (fork() == 0) {
        make_pairs(count);
        print("new-gigabytes", chunk / CHUNKS_A_GIGABYTE != gigabyte);
    } else {
        (void)wait(NULL);
    }
}

static void grow(size_t steps)
{
    char *array = NULL;
    long moves = 0;
    for (size_t step = 1; step <= steps; step++) {
        uintptr_t old = (uintptr_t)array;
        array = reallocf(array, step * GROWTH_BYTES);
        array[(step * GROWTH_BYTES) - 1] = 1;
        moves += (uintptr_t)array != old;
    }
    free(array);
    print("moves", moves);
}

int main(int count, char **arguments)
{
    if (count < 3) {
        (void)fputs("usage: heap_scale live|pairs|forked|grow|exhaust NUMBER\n", stderr);
        return 2;
    }
    /* The bitmaps and stdio get their frames now, so that they are not counted. */
    memset(chunks_entered, 0, sizeof chunks_entered);
    memset(recent, 0, sizeof recent);
    print("object-size", OBJECT_SIZE);
    at_start = system_now();
    size_t number = strtoul(arguments[2], NULL, 10);
    if (strcmp(arguments[1], "pairs") == 0) {
        make_pairs(number);
    } else if (strcmp(arguments[1], "forked") == 0) {
        make_pairs_across_fork(number);
    } else if (strcmp(arguments[1], "grow") == 0) {
        grow(number);
    } else if (strcmp(arguments[1], "live") == 0) {
        keep_live(OBJECT_SIZE, number);
    } else {
        keep_live(number, SIZE_MAX);
    }
    return 0;
}
