/*
 * `survivors SIZE COUNT EVERY early|late` makes so many objects, and keeps one in EVERY. It frees
 * the others at once, or after it has made them all. Then it uses the survivors in every way. It
 * prints what they held of the whole machine's memory, so nothing else may run.
 */
#include "probe.h"

#include <malloc.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define REQUIRE(condition) ((condition) ? (void)0 : fail(#condition))

static size_t size;
static size_t kept;
static unsigned char **survivors;
static uint64_t free_at_start;

static void fail(const char *what)
{
    (void)fprintf(stderr, "survivors: not true: %s\n", what);
    _exit(1);
}

/* Its frames are taken now, so that they are not counted. */
static unsigned char **make_list(size_t count)
{
    size_t bytes = count * sizeof(void *);
    return memset(mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 0,
                  bytes);
}

static void print_bytes(const char *name)
{
    printf("%s %ld\n", name, (long)((free_at_start - system_now().free_frames) * PAGE_BYTES));
}

static void fill_all(unsigned salt)
{
    for (size_t index = 0; index < kept; index++) {
        memset(survivors[index], (int)(index + salt), size);
    }
}

static void check_all(unsigned salt)
{
    for (size_t index = 0; index < kept; index++) {
        const unsigned char *bytes = survivors[index];
        REQUIRE(bytes[0] == (unsigned char)(index + salt));
        REQUIRE(memcmp(bytes, bytes + 1, size - 1) == 0);
    }
}

static void make(size_t count, size_t every, unsigned char **others)
{
    for (size_t index = 0; index < count; index++) {
        unsigned char *object = malloc(size);
        REQUIRE(object != NULL && object[0] == 0 && object[size - 1] == 0);
        object[0] = object[size - 1] = 1;
        if (index % every == 0) {
            survivors[kept] = memset(object, (int)kept, size);
            kept++;
        } else if (others != NULL) {
            others[index] = object;
        } else {
            free(object);
        }
    }
    for (size_t index = 0; others != NULL && index < count; index++) {
        free(others[index]);
    }
}

static void check_a_child_has_its_own(void)
{
    int status;
    if (fork() == 0) {
        check_all(0);
        fill_all(1);
        check_all(1);
        for (size_t index = 0; index < kept; index += 2) {
            free(survivors[index]);
        }
        _exit(0);
    }
    REQUIRE(wait(&status) > 0 && status == 0);
    check_all(0);
}

/* The kernel reads each one and writes it, while the program itself touches none. */
static void check_system_calls(size_t step)
{
    int ends[2];
    unsigned char byte;
    REQUIRE(pipe(ends) == 0);
    for (size_t index = 0; index < kept; index += step) {
        unsigned char *last = survivors[index] + size - 1;
        REQUIRE(write(ends[1], last, 1) == 1 && read(ends[0], &byte, 1) == 1);
        REQUIRE(byte == (unsigned char)index);
        byte = ~byte;
        REQUIRE(write(ends[1], &byte, 1) == 1 && read(ends[0], last, 1) == 1);
    }
    for (size_t index = 0; index < kept; index += step) {
        REQUIRE(survivors[index][size - 1] == (unsigned char)~index);
    }
    close(ends[0]);
    close(ends[1]);
}

static void check_errors_and_free(size_t step)
{
    bool has_bounds = system_now().options.heap == HEAP_BOUNDS;
    for (size_t index = 0; has_bounds && index < kept; index += step) {
        REQUIRE(faults(read_byte, (char *)survivors[index] + size));
        REQUIRE(faults(read_byte, (char *)survivors[index] - 1));
    }
    for (size_t index = 0; index < kept; index++) {
        REQUIRE(malloc_usable_size(survivors[index]) >= size);
        free(survivors[index]);
        REQUIRE(index % step != 0 || faults(read_byte, (char *)survivors[index]));
    }
}

int main(int count, char **arguments)
{
    REQUIRE(count == 5);
    size = strtoul(arguments[1], NULL, 10);
    size_t objects = strtoul(arguments[2], NULL, 10);
    size_t every = strtoul(arguments[3], NULL, 10);
    survivors = make_list((objects / every) + 1);
    unsigned char **others = strcmp(arguments[4], "late") == 0 ? make_list(objects) : NULL;
    printf("size %zu\n", size);
    free_at_start = system_now().free_frames;
    make(objects, every, others);
    printf("survivors %zu\n", kept);
    print_bytes("bytes");
    check_all(0);
    print_bytes("bytes-after-use");
    check_a_child_has_its_own();
    check_system_calls((kept / 100) + 1);
    check_errors_and_free((kept / 100) + 1);
    malloc_trim(0);
    print_bytes("bytes-left");
    return 0;
}
