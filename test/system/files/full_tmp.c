/* Mapped files on a file system that has no room. test_full_memory.py runs these in a small one. */
#include "files.h"

#include <sys/mman.h>

#define PAGE  4096L
#define PAGES 4
#define LAST  ((PAGES - 1) * PAGE)

static int file;
static char *memory;

/* Only the file's last page is stored. Its first and last are changed through a mapping. */
static void change_a_sparse_file_with_no_room(void)
{
    static const char zeros[16 * PAGE];
    unlink("/tmp/filler");
    file = must_open("/tmp/sparse", O_RDWR | O_CREAT | O_TRUNC);
    CHECK_EQUAL(pwrite(file, "old", 3, LAST), 3);
    memory = mmap(NULL, PAGES * PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    CHECK(memory != MAP_FAILED);
    int filler = must_open("/tmp/filler", O_WRONLY | O_CREAT);
    while (write(filler, zeros, sizeof zeros) > 0) {
    }
    CHECK_EQUAL(errno, ENOSPC);
    memory[0] = 'h';
    memory[LAST] = 'c';
}

TEST(the_next_fsync_reports_a_lost_change)
{
    change_a_sparse_file_with_no_room();
    int other = must_open("/tmp/sparse", O_RDONLY);
    CHECK_EQUAL(munmap(memory, PAGES * PAGE), 0);
    CHECK_FAILS(fsync(other), ENOSPC);
    CHECK_FAILS(fsync(file), ENOSPC);
    CHECK_EQUAL(fsync(file), 0);
    CHECK_EQUAL(fsync(must_open("/tmp/sparse", O_RDONLY)), 0);
}

TEST(a_page_that_has_room_is_saved)
{
    change_a_sparse_file_with_no_room();
    CHECK_FAILS(msync(memory, PAGES * PAGE, MS_SYNC), ENOSPC);
    CHECK_EQUAL(munmap(memory, PAGES * PAGE), 0);
    CHECK_EQUAL(lseek(file, LAST, SEEK_SET), LAST);
    CHECK_STRING(take(file, 9), "cld");
}

TEST(the_file_can_still_be_read)
{
    static char copy[PAGES * PAGE];
    change_a_sparse_file_with_no_room();
    CHECK_EQUAL(read(file, copy, sizeof copy), LAST + 3);
    CHECK_EQUAL(memcmp(copy, memory, LAST + 3), 0);
    CHECK_EQUAL(lseek(file, 0, SEEK_CUR), LAST + 3);
}
