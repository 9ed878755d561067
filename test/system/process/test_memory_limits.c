/* The limits on memory, and locking it. */
#include "interfaces/protocols/vfs.h"
#include "support.h"
#include <sys/mman.h>

#define MIB (1L << 20)

static void limit(int resource, rlim_t bytes)
{
    CHECK_EQUAL(setrlimit(resource, &(struct rlimit){bytes, bytes}), 0);
}

static char *map(size_t size)
{
    return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

/* Returns how many MiB of objects of that size fit, and frees them. */
static long fill_heap(size_t size)
{
    void **last = NULL;
    long bytes = 0;
    for (void **next; (next = malloc(size)) != NULL; last = next) {
        *next = (void *)last;
        bytes += (long)size;
        CHECK(bytes < 100 * MIB);
    }
    CHECK_EQUAL(errno, ENOMEM);
    while (last != NULL) {
        void **next = (void **)*last;
        free((void *)last);
        last = next;
    }
    return bytes / MIB;
}

TEST(the_data_limit_bounds_the_heap_and_freed_memory_counts_again)
{
    limit(RLIMIT_DATA, 8 * MIB);
    for (size_t size = 1024; size <= MIB; size *= 32) {
        long mebibytes = fill_heap(size);
        CHECK(mebibytes >= 3 && mebibytes < 8);
    }
    CHECK(map(16 * MIB) != MAP_FAILED);
}

static void find_limit(void)
{
    CHECK(map(64 * MIB) == MAP_FAILED && errno == ENOMEM);
}

TEST(the_address_space_limit_covers_mappings_and_heap_across_fork_and_exec)
{
    limit(RLIMIT_AS, 48 * MIB);
    char *first = map(32 * MIB);
    CHECK(first != MAP_FAILED && map(32 * MIB) == MAP_FAILED && malloc(32 * MIB) == NULL);
    CHECK(mmap(first, 32 * MIB, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) ==
          first);
    CHECK_EQUAL(munmap(first, 32 * MIB), 0);
    struct vfs_map unreserved = {.address = (uintptr_t)first,
                                 .size = 64 * MIB,
                                 .descriptor = open(self, O_RDONLY),
                                 .flags = PROT_READ | PROT_WRITE | VFS_MAP_PRIVATE};
    CHECK_EQUAL(ask_vfs_map(ENDPOINT_VFS, unreserved), -ENOMEM);
    CHECK(fill_heap(MIB) >= 32);
    CHECK(exits_with(spawn(find_limit), 0));
    CHECK_EQUAL(system("lua -e 'assert(not pcall(string.rep, \"x\", 60 << 20))'"), 0);
}

static long peak_mebibytes(void)
{
    struct rusage usage;
    CHECK_EQUAL(getrusage(RUSAGE_SELF, &usage), 0);
    return usage.ru_maxrss / 1024;
}

TEST(locked_pages_have_their_frames)
{
    char *pages = map(16 * MIB);
    CHECK(peak_mebibytes() < 16 && mlock(pages + 1, (16 * MIB) - 1) == 0 && peak_mebibytes() >= 16);
    CHECK_FAILS(msync(pages, MIB, MS_INVALIDATE), EBUSY);
    CHECK(munlock(pages, MIB) == 0 && msync(pages, MIB, MS_INVALIDATE) == 0);
    CHECK_EQUAL(munmap(pages, MIB), 0);
    CHECK_FAILS(mlock(pages, 2 * MIB), ENOMEM);

    CHECK(mlockall(MCL_CURRENT | MCL_FUTURE) == 0 && map(32 * MIB) != MAP_FAILED);
    CHECK(peak_mebibytes() >= 48 && munlockall() == 0);
    CHECK(map(64 * MIB) != MAP_FAILED && peak_mebibytes() < 100);
}

TEST(a_user_locks_no_more_than_the_limit)
{
    char *pages = map(4 * MIB);
    limit(RLIMIT_MEMLOCK, 2 * MIB);
    CHECK_EQUAL(setuid(ALICE), 0);
    CHECK(mlock(pages, 2 * MIB) == 0 && mlock(pages + MIB, MIB) == 0);
    CHECK_FAILS(mlock(pages + (2 * MIB), 1), ENOMEM);
    CHECK(munmap(pages, MIB) == 0 && mlock(pages + (2 * MIB), MIB) == 0);
    limit(RLIMIT_MEMLOCK, 0);
    CHECK_FAILS(mlock(pages + MIB, 1), EPERM);
}
