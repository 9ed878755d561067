/* Mapped files where room or memory is short. test_full_memory.py runs these in a small system. */
#include "mapped.h"

#define PAGES 4
#define LAST  ((PAGES - 1) * PAGE)

/* In the working directory, whose file system it fills. */
TEST(a_store_to_a_hole_needs_room)
{
    static const char zeros[16 * PAGE];
    int file = sized_file("sparse", 0);
    CHECK_EQUAL(pwrite(file, "old", 3, LAST), 3);
    char *memory = map(file, 0, PAGES, READ_WRITE);
    memory[PAGE] = 'e';
    int filler = must_open("filler", O_WRONLY | O_CREAT);
    while (write(filler, zeros, sizeof zeros) > 0) {
    }
    CHECK_EQUAL(errno, ENOSPC);
    CHECK(!is_bus_error(memory, 0) && is_bus_error(memory, 'h') &&
          !is_bus_error(memory + LAST, 'c'));
    CHECK_FAILS(pread(file, memory, 1, LAST), EFAULT);
    CHECK_EQUAL(munmap(memory, PAGES * PAGE) | fsync(file), 0);
    CHECK(byte_at(file, 0) == 0 && byte_at(file, PAGE) == 'e' && byte_at(file, LAST) == 'c');
    CHECK_EQUAL(unlink("filler") | close(filler), 0);
    CHECK(!is_bus_error(map(file, 0, 1, READ_WRITE), 'h'));
}

TEST(a_file_larger_than_memory_is_changed_through_a_mapping)
{
    const long pages = sysconf(_SC_PHYS_PAGES) * 3 / 2;
    const long step = 61;
    int file = sized_file("large", pages * PAGE);
    char *private = map_with(MAP_PRIVATE, file, 0, 1, READ_WRITE);
    char *memory = map(file, 0, pages, READ_WRITE);
    *private = 'p';
    for (long page = 0; page < pages; page++) {
        CHECK_EQUAL(memory[page * PAGE], 0);
        if (page % step == 0) {
            memory[page * PAGE] = (char)(page | 1);
        }
    }
    for (long page = 0; page < pages; page += step) {
        CHECK_EQUAL(memory[page * PAGE], (char)(page | 1));
    }
    CHECK_EQUAL(*private, 'p');
    CHECK_EQUAL(unlink("large"), 0);
}

TEST(mapped_files_give_way_before_anybody_is_killed)
{
    const long cached = sysconf(_SC_PHYS_PAGES) / 5;
    long pages = sysconf(_SC_AVPHYS_PAGES);
    char *anonymous = MAP_FAILED;
    while (anonymous == MAP_FAILED) {
        pages -= MIB / PAGE;
        anonymous = mmap(NULL, pages * PAGE, READ_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    }
    char *memory = map(sized_file("cached", cached * PAGE), 0, cached, READ_WRITE);
    for (long page = 0; page < cached; page++) {
        CHECK_EQUAL(memory[page * PAGE], 0);
    }
    memory[0] = 'k';
    for (long page = 0; page < pages - (cached / 2); page++) {
        anonymous[page * PAGE] = 1;
    }
    CHECK_EQUAL(memory[0], 'k');
    CHECK_EQUAL(unlink("cached"), 0);
}
