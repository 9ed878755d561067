/*
 * How often the commonest distance from one object to the next occurs. Each line has a way of
 * allocating, a size, an alignment, that count, and the number of distances.
 */
#include <malloc.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define SAMPLES      3000
#define CHILDREN     100
#define LARGEST_KEPT 20000

static int64_t places[SAMPLES + 1];

static int compare(const void *first, const void *second)
{
    return (*(const int64_t *)first > *(const int64_t *)second) -
           (*(const int64_t *)first < *(const int64_t *)second);
}

static void report(const char *way, size_t size, size_t alignment, int64_t *distances, size_t count)
{
    size_t commonest = 0;
    qsort(distances, count, sizeof *distances, compare);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && distances[end] == distances[first]) {
            end++;
        }
        commonest = end - first > commonest ? end - first : commonest;
    }
    printf("%s %zu %zu %zu %zu\n", way, size, alignment, commonest, count);
}

static void report_places(const char *way, size_t size, size_t alignment)
{
    for (size_t index = 0; index < SAMPLES; index++) {
        places[index] = places[index + 1] - places[index];
    }
    report(way, size, alignment, places, SAMPLES);
}

static int64_t checked(void *object)
{
    if (object == NULL) {
        abort();
    }
    return (intptr_t)object;
}

static void sample(size_t size, size_t alignment, bool keeps)
{
    for (size_t index = 0; index <= SAMPLES; index++) {
        places[index] = checked(alignment != 0 ? memalign(alignment, size) : malloc(size));
        if (!keeps) {
            free((void *)places[index]);
        }
    }
    for (size_t index = 0; keeps && index <= SAMPLES; index++) {
        free((void *)places[index]);
    }
    report_places(keeps ? "kept" : "freed", size, alignment);
}

static void sample_moves(size_t size)
{
    void *object = NULL;
    for (size_t index = 0; index <= SAMPLES; index++) {
        object = reallocf(object, size);
        places[index] = checked(object);
    }
    free(object);
    report_places("moved", size, 0);
}

/* The first two objects of a size, which this process itself has not used. */
static void sample_children(size_t size)
{
    int64_t *distances = mmap(NULL, CHILDREN * sizeof *distances, PROT_READ | PROT_WRITE,
                              MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    for (size_t index = 0; index < CHILDREN; index++) {
        if (fork() == 0) {
            int64_t first = checked(malloc(size));
            distances[index] = checked(malloc(size)) - first;
            _exit(0);
        }
        (void)wait(NULL);
    }
    report("first", size, 0, distances, CHILDREN);
}

int main(void)
{
    static const size_t sizes[] = {1,   32,   64,   100,  128,  144,  200,  256,   300,   500,
                                   800, 1024, 1300, 2000, 4000, 4096, 8192, 16000, 20000, 140000};
    static const size_t alignments[] = {64, 1024, 4096, 16384, 65536, 2 << 20};
    sample_children(1900);
    sample_children(170);
    for (size_t index = 0; index < sizeof sizes / sizeof *sizes; index++) {
        if (sizes[index] <= LARGEST_KEPT) {
            sample(sizes[index], 0, true);
        }
        sample(sizes[index], 0, false);
    }
    for (size_t index = 0; index < sizeof alignments / sizeof *alignments; index++) {
        sample(100, alignments[index], false);
    }
    sample_moves(100);
    sample_moves(40000);
    sample_moves(1 << 20);
    return 0;
}
