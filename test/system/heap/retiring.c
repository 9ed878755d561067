/* What realloc and free leave behind, under `bounds` and `pages`: no address, and no bytes. */
#include "interfaces/protocols/vm.h"
#include "probe.h"
#include "test/check.h"

#include <fcntl.h>
#include <malloc.h>
#include <riffle/heap.h>
#include <riffle/ipc.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* NOLINTBEGIN(clang-analyzer-unix.Malloc, bugprone-*alloc*): stale pointers are the point. */

#define MEBIBYTE (1UL << 20)
#define BUFFER   (2 * PAGE_BYTES)

static volatile unsigned long calls_to_vm;

int64_t heap_call_vm(struct message *request)
{
    calls_to_vm++;
    return ipc_call(ENDPOINT_VM, request);
}

static bool has_bounds(void)
{
    return system_now().options.heap == HEAP_BOUNDS;
}

static bool holds_only(const char *bytes, size_t size, char value)
{
    return size == 0 || (bytes[0] == value && memcmp(bytes, bytes + 1, size - 1) == 0);
}

static char *resize(char *old, size_t old_size, size_t size)
{
    size_t kept = size < old_size ? size : old_size;
    char *moved = realloc(old, size);
    CHECK(moved != NULL && moved != old);
    CHECK(faults(read_byte, old) && faults(write_byte, old + (old_size / 2)));
    CHECK(faults(read_byte, old + old_size - 1));
    CHECK(holds_only(moved, kept, 'x') && holds_only(moved + kept, size - kept, 0));
    if (has_bounds()) {
        CHECK(faults(read_byte, moved + size) && faults(read_byte, moved - 1));
    } else if (size > PAGE_BYTES) {
        CHECK(holds_only(moved + size, -size % PAGE_BYTES, 0));
    }
    memset(moved + kept, 'x', size - kept);
    return moved;
}

TEST(realloc_retires_the_old_address_between_any_two_sizes)
{
    static const size_t sizes[] = {1,     100,   4096,   4097,   16384,        16385,
                                   20000, 20001, 140000, 300000, 2 * MEBIBYTE, 5 * MEBIBYTE - 1};
    for (size_t from = 0; from < sizeof sizes / sizeof *sizes; from++) {
        char *object = memset(malloc(sizes[from]), 'x', sizes[from]);
        for (size_t to = from; to < sizeof sizes / sizeof *sizes; to++) {
            object = resize(resize(object, sizes[from], sizes[to]), sizes[to], sizes[from]);
        }
        free(object);
    }
}

/* Pages that are shared with a parent stay so, unless they are copied. */
TEST(realloc_moves_pages_and_copies_none)
{
    const size_t size = 32 * MEBIBYTE;
    char *object = memset(malloc(size), 'x', size);
    int status;
    if (fork() == 0) {
        uint64_t free_frames = system_now().free_frames;
        for (size_t step = 0; step < 100; step++) {
            object = realloc(object, step % 2 ? size + (step * 1000) : size - (step * 1000));
        }
        CHECK(system_now().free_frames + (MEBIBYTE / PAGE_BYTES) > free_frames);
        CHECK(holds_only(object, size - MEBIBYTE, 'x'));
        memset(object, 'y', MEBIBYTE);
        _exit(0);
    }
    CHECK(wait(&status) > 0 && status == 0 && holds_only(object, size, 'x'));
}

TEST(realloc_goes_on_when_it_has_used_up_its_addresses)
{
    const size_t size = 600 * MEBIBYTE;
    char *object = malloc(size);
    char *bystander = realloc(malloc(MEBIBYTE), MEBIBYTE);
    object[0] = object[size - 1] = bystander[0] = 'x';
    for (uint64_t used = 0; used < HEAP_END - HEAP_LARGE_START; used += size) {
        char *moved = realloc(object, size);
        CHECK(moved != NULL && (moved > object + size || moved + size < object));
        object = moved;
    }
    CHECK(object[0] == 'x' && object[size - 1] == 'x' && bystander[0] == 'x');
    CHECK(malloc(MEBIBYTE) != NULL);
}

TEST(a_large_object_takes_one_call_to_vm_at_most)
{
    const unsigned long count = 1000;
    for (size_t size = BUFFER; size < MEBIBYTE; size *= 5) {
        calls_to_vm = 0;
        for (unsigned long done = 0; done < count; done++) {
            void *volatile object = malloc(size);
            free(object);
        }
        CHECK(calls_to_vm <= (has_bounds() && size == BUFFER ? count / 8 : count));
    }
}

/* The second page is written by the program, by the kernel, or not at all. */
TEST(buffers_that_come_and_go_are_bounded_and_clean)
{
    int file = open("text", O_RDWR | O_CREAT, 0600);
    CHECK_EQUAL(write(file, "text", 4), 4);
    for (size_t round = 0; round < 600; round++) {
        size_t size = PAGE_BYTES + 4 + (round * 331 % (3 * PAGE_BYTES));
        char *buffer = malloc(size);
        CHECK(holds_only(buffer, size, 0) && faults(read_byte, buffer - 1));
        CHECK(!has_bounds() || faults(write_byte, buffer + size));
        memset(buffer, 'x', round % 3 == 0 ? size : 1);
        CHECK(round % 3 != 1 || pread(file, buffer + size - 4, 4, 0) == 4);
        if (round % 50 == 0) {
            CHECK_EQUAL(mprotect(buffer, PAGE_BYTES, PROT_READ | PROT_EXEC), 0);
        }
        free(buffer);
        CHECK(faults(read_byte, buffer) && faults(read_byte, buffer + size - 1));
    }
}

/* Under `pages` an overread within the page succeeds. The child frees from a shared frame. */
TEST(an_overread_shows_no_freed_neighbour)
{
    enum {
        COUNT = 200,
        SIZE = 100
    };
    char *objects[COUNT];
    for (size_t index = 0; index < COUNT; index++) {
        objects[index] = memset(malloc(SIZE), index % 2 ? 'S' : 0, SIZE);
    }
    int status = 0;
    pid_t child = fork();
    CHECK(child == 0 || (wait(&status) == child && status == 0));
    for (size_t index = 1; index < COUNT; index += 2) {
        CHECK(holds_only(objects[index], SIZE, 'S'));
        free(objects[index]);
    }
    for (size_t index = 0; index < COUNT; index += 2) {
        char *page = (char *)counted_address((uintptr_t)objects[index]);
        CHECK(has_bounds() ? faults(read_byte, objects[index] + SIZE)
                           : memmem(page, PAGE_BYTES, "SSSSSSSS", 8) == NULL);
    }
    if (child == 0) {
        _exit(0);
    }
}

/* NOLINTEND(clang-analyzer-unix.Malloc, bugprone-*alloc*) */
