/* mmap, munmap and mprotect, and the requests that vm keeps from programs. */
#include "interfaces/protocols/vm.h"
#include "probe.h"
#include "test/check.h"

#include <fcntl.h>
#include <riffle/ipc.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define READ_WRITE (PROT_READ | PROT_WRITE)
#define ANONYMOUS  (MAP_PRIVATE | MAP_ANONYMOUS)

static char *map_pages(size_t pages, int flags)
{
    char *memory = mmap(NULL, pages * PAGE_BYTES, READ_WRITE, flags, -1, 0);
    CHECK(memory != MAP_FAILED);
    return memory;
}

TEST(mappings_are_zero_apart_and_unordered)
{
    unsigned rises = 0;
    char *previous = NULL;
    for (unsigned count = 0; count < 200; count++) {
        char *memory = map_pages(2, ANONYMOUS);
        CHECK(memory[0] == 0 && memory[(2 * PAGE_BYTES) - 1] == 0);
        CHECK(faults(read_byte, memory - 1) && faults(read_byte, memory + (2 * PAGE_BYTES)));
        rises += memory > previous;
        previous = memory;
    }
    CHECK(rises > 60 && rises < 140);
}

TEST(a_fork_shares_only_shared_pages)
{
    char *private = map_pages(1, ANONYMOUS);
    char *shared = map_pages(1, MAP_SHARED | MAP_ANONYMOUS);
    *private = 1;
    if (fork() == 0) {
        *private = *shared = 2;
        _exit(0);
    }
    CHECK(wait(NULL) > 0 && *private == 1 && *shared == 2);
}

TEST(parts_of_a_mapping_change_alone)
{
    char *memory = memset(map_pages(3, ANONYMOUS), 1, 3 * PAGE_BYTES);
    char *middle = memory + PAGE_BYTES;
    CHECK_EQUAL(mprotect(middle, 1, PROT_READ), 0);
    CHECK(faults(write_byte, middle) && *middle == 1 && !faults(write_byte, middle - 1));
    CHECK_EQUAL(mprotect(middle, 1, PROT_NONE), 0);
    CHECK(faults(read_byte, middle));
    CHECK(mmap(middle, 1, READ_WRITE, ANONYMOUS, -1, 0) != middle);
    CHECK(mmap(middle, 1, READ_WRITE, ANONYMOUS | MAP_FIXED, -1, 0) == middle && *middle == 0);
    CHECK_EQUAL(munmap(middle, 1), 0);
    CHECK(faults(read_byte, middle) && middle[-1] == 1 && middle[PAGE_BYTES] == 1);
    CHECK_FAILS(mprotect(memory, 3 * PAGE_BYTES, PROT_READ), ENOMEM);
    CHECK(mmap(middle, 1, READ_WRITE, ANONYMOUS, -1, 0) == middle);
}

TEST(no_page_is_writable_and_executable)
{
    char *code = map_pages(1, ANONYMOUS);
    *code = (char)0xc3; /* ret */
    CHECK(faults((void (*)(char *))code, NULL));
    CHECK_FAILS(mprotect(code, 1, READ_WRITE | PROT_EXEC), EACCES);
    CHECK_FAILS(mmap(NULL, 1, READ_WRITE | PROT_EXEC, ANONYMOUS, -1, 0), EACCES);
    CHECK_EQUAL(mprotect(code, 1, PROT_READ | PROT_EXEC), 0);
    CHECK(!faults((void (*)(char *))code, NULL) && faults(write_byte, code));
}

TEST(a_file_maps_privately)
{
    int file = open("file", O_RDWR | O_CREAT, 0600);
    CHECK_EQUAL(pwrite(file, "mapped", 6, PAGE_BYTES), 6);
    char *memory = mmap(NULL, 100, READ_WRITE, MAP_PRIVATE, file, PAGE_BYTES);
    CHECK_STRING(memory, "mapped");
    *memory = 'c';
    CHECK_STRING(mmap(NULL, 1, PROT_READ, MAP_PRIVATE, file, PAGE_BYTES), "mapped");
    CHECK_FAILS(mmap(NULL, 1, PROT_READ, MAP_PRIVATE, file, 1), EINVAL);
    CHECK_FAILS(mmap(NULL, 1, PROT_READ, MAP_PRIVATE, open("file", O_WRONLY), 0), EACCES);
    CHECK_FAILS(mmap(NULL, 1, PROT_READ, MAP_PRIVATE, -1, 0), EBADF);
}

TEST(bad_ranges_are_refused)
{
    static const uint64_t addresses[] = {0, MMAP_START + 1, BULK_START, USER_END, -PAGE_BYTES};
    for (size_t index = 0; index < sizeof addresses / sizeof *addresses; index++) {
        CHECK_FAILS(mmap((void *)addresses[index], 1, PROT_READ, ANONYMOUS | MAP_FIXED, -1, 0),
                    EINVAL);
        if (addresses[index] != 0) {
            CHECK_FAILS(munmap((void *)addresses[index], 1), EINVAL);
        }
    }
    CHECK_FAILS(mmap(NULL, 0, PROT_READ, ANONYMOUS, -1, 0), EINVAL);
    CHECK_FAILS(mmap(NULL, 1, PROT_READ, MAP_ANONYMOUS, -1, 0), EINVAL);
    CHECK_FAILS(mmap(NULL, SIZE_MAX, PROT_READ, ANONYMOUS, -1, 0), ENOMEM);
    CHECK_FAILS(mmap(NULL, 1UL << 40, READ_WRITE, ANONYMOUS, -1, 0), ENOMEM);
    CHECK(mmap(NULL, 1UL << 40, PROT_NONE, ANONYMOUS, -1, 0) != MAP_FAILED);
}

TEST(programs_cannot_manage_spaces)
{
    for (int type = VM_SPACE_CREATE; type <= VM_SPACE_CHANGE; type++) {
        CHECK_EQUAL(ipc_call(ENDPOINT_VM, &(struct message){.type = type}), -EPERM);
    }
    CHECK_EQUAL(ipc_call(ENDPOINT_VM, &(struct message){.type = UINT16_MAX}), -ENOSYS);
}
