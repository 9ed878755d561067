/* What every heap mode must do for a correct program. */
#include "probe.h"
#include "test/check.h"

#include <malloc.h>
#include <riffle/heap.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define OBJECTS 600
#define STEPS   12000

struct filled {
    unsigned char *bytes;
    size_t size;
    unsigned char value;
};

static struct filled objects[OBJECTS];

static bool holds_only(const unsigned char *bytes, size_t size, unsigned char value)
{
    return size == 0 || (bytes[0] == value && memcmp(bytes, bytes + 1, size - 1) == 0);
}

static void change_one_object(void)
{
    struct filled *object = &objects[random() % OBJECTS];
    size_t size = random() % (1UL << (random() % 16));
    size_t alignment = 16UL << (random() % 11);
    CHECK(holds_only(object->bytes, object->size, object->value));
    long choice = random() % 4;
    if (choice == 0) {
        unsigned char *moved = realloc(object->bytes, size);
        object->bytes = moved;
        CHECK(holds_only(object->bytes, size < object->size ? size : object->size, object->value));
    } else {
        free(object->bytes);
        object->bytes = choice == 1 ? aligned_alloc(alignment, size) : calloc(size, 1);
        CHECK(choice == 1 || holds_only(object->bytes, size, 0));
    }
    CHECK(object->bytes != NULL && (uintptr_t)object->bytes % (choice == 1 ? alignment : 16) == 0);
    object->size = malloc_usable_size(object->bytes);
    CHECK(object->size >= size);
    object->value = (unsigned char)random();
    memset(object->bytes, object->value, object->size);
}

static void churn(unsigned steps)
{
    for (unsigned step = 0; step < steps; step++) {
        change_one_object();
    }
    for (struct filled *object = objects; object < objects + OBJECTS; object++) {
        CHECK(holds_only(object->bytes, object->size, object->value));
    }
}

TEST(objects_keep_their_contents)
{
    unsigned seed = (unsigned)kernel_clock();
    printf("seed %u\n", seed);
    srandom(seed);
    churn(STEPS);
}

/* Both sides write to frames that they share, each through many of the frame's pages. */
TEST(a_fork_gives_each_side_its_own_heap)
{
    churn(STEPS / 4);
    pid_t child = fork();
    srandom(child == 0 ? 1 : 2);
    churn(STEPS / 4);
    if (child == 0) {
        _exit(0);
    }
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    churn(0);
}

TEST(a_growing_array_keeps_its_contents)
{
    size_t *array = NULL;
    for (size_t count = 0; count < 300000; count++) {
        if (count % 67 == 0) {
            array = reallocarray(array, count + 67, sizeof *array);
        }
        array[count] = count;
        CHECK_EQUAL(array[count / 2], count / 2);
    }
    free(array);
}

static void check_refused(void *result, int error)
{
    CHECK(result == NULL);
    CHECK_EQUAL(errno, error);
    errno = 0;
}

TEST(impossible_requests_fail_and_lose_nothing)
{
    static const size_t sizes[] = {SIZE_MAX, SIZE_MAX - 4096, 1UL << 63, 1UL << 44, 1UL << 36};
    char *kept = strdup("kept");
    void *result = kept;
    for (size_t index = 0; index < sizeof sizes / sizeof *sizes; index++) {
        check_refused(malloc(sizes[index]), ENOMEM);
        check_refused(calloc(sizes[index], 2), ENOMEM);
        check_refused(realloc(kept, sizes[index]), ENOMEM);
        check_refused(reallocarray(kept, sizes[index], sizes[index]), ENOMEM);
        check_refused(aligned_alloc(64, sizes[index]), ENOMEM);
        CHECK_EQUAL(posix_memalign(&result, 64, sizes[index]), ENOMEM);
    }
    volatile size_t alignment = 1UL << 62; /* the compiler would refuse these constants */
    check_refused(aligned_alloc(alignment, 1), ENOMEM);
    check_refused(aligned_alloc(alignment + 48, 1), EINVAL);
    CHECK_EQUAL(posix_memalign(&result, 4, 1), EINVAL);
    CHECK(result == kept);
    CHECK_STRING(kept, "kept");
    free(kept);
}

TEST(empty_objects_are_distinct)
{
    /* NOLINTBEGIN(clang-analyzer-optin.portability.UnixAPI) */
    void *empty[] = {malloc(0), malloc(0), realloc(malloc(9), 0), valloc(0), valloc(0)};
    /* NOLINTEND(clang-analyzer-optin.portability.UnixAPI) */
    for (size_t index = 0; index < sizeof empty / sizeof *empty; index++) {
        CHECK(empty[index] != NULL && (index == 0 || empty[index] != empty[index - 1]));
        free(empty[index]);
    }
    free(NULL);
}

TEST(whole_pages_can_be_protected)
{
    char *pages = pvalloc(PAGE_BYTES + 1);
    CHECK_EQUAL(mprotect(pages, PAGE_BYTES, PROT_READ), 0);
    CHECK(faults(write_byte, pages) && !faults(read_byte, pages));
    CHECK(!faults(write_byte, pages + PAGE_BYTES));
    CHECK_EQUAL(mprotect(pages, PAGE_BYTES, PROT_READ | PROT_WRITE), 0);
    free(pages);
}

TEST(a_sealed_heap_serves_its_reservations_and_no_more)
{
    static const size_t sizes[] = {24, 32, 3000, 20000};
    enum {
        KINDS = sizeof sizes / sizeof *sizes,
        EACH = OBJECTS / KINDS
    };
    void *taken[OBJECTS];
    for (size_t kind = 0; kind < KINDS; kind++) {
        CHECK(heap_reserve_aligned(0, sizes[kind], EACH));
    }
    heap_seal(true);
    for (size_t index = 0; index < OBJECTS; index++) {
        taken[index] = calloc(1, sizes[index % KINDS]);
        CHECK(taken[index] != NULL && holds_only(taken[index], sizes[index % KINDS], 0));
    }
    check_refused(malloc(1 << 24), ENOMEM);
    for (size_t index = 0; index < OBJECTS; index++) {
        free(taken[index]);
    }
    heap_seal(false);
    CHECK(system_now().options.heap == HEAP_PLAIN || faults(read_byte, taken[KINDS - 1]));
    churn(STEPS / 10);
}
