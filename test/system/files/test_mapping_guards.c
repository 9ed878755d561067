/* What a program does wrong with its mappings harms no file, and no other program. */
#include "interfaces/protocols/pm.h"
#include "interfaces/protocols/vfs.h"
#include "mapped.h"

#include <riffle/ipc.h>
#include <riffle/layout.h>

#define USER       1000
#define OTHER_USER 1001
#define MOST_FILES 15360 /* as many files as users' programs may have pages of */

static int64_t ask_vfs_to_map(char *address, uint64_t size, int file)
{
    struct message message = {.type = VFS_MAP};
    *PAYLOAD_AS(struct vfs_map, &message.payload) = (struct vfs_map){
        .address = (uintptr_t)address, .size = size, .descriptor = file, .flags = PROT_READ};
    return ipc_call(ENDPOINT_VFS, &message);
}

TEST(a_refused_mapping_puts_no_page_into_a_writable_one)
{
    make_file("theirs", "theirs");
    char *own = map(sized_file("own", PAGE), 0, 1, READ_WRITE);
    CHECK(ask_vfs_to_map(own, USER_END - (uintptr_t)own, must_open("theirs", O_RDONLY)) < 0);
    CHECK(is_bus_error(own, 0) || *own == '\0');
}

TEST(a_write_from_a_buffer_that_ends_early_leaves_file_and_mapping_alike)
{
    const long pages = 128;
    int file = sized_file("file", pages * PAGE);
    volatile char *mapped = map(file, 0, pages, PROT_READ);
    char *source = map_with(MAP_PRIVATE | MAP_ANONYMOUS, -1, 0, pages, READ_WRITE);
    memset(source, 'x', pages * PAGE);
    CHECK_EQUAL(munmap(source + ((pages - 1) * PAGE), PAGE), 0);
    CHECK_EQUAL(*mapped, '\0');
    CHECK(write(file, source, pages * PAGE) < pages * PAGE);
    CHECK_EQUAL(*mapped, byte_at(file, 0));
}

/* Lends pm a page of each of many files, in a call that waits until `gate` is closed. */
static void lend_many_files(int gate, int told)
{
    if (checked_fork() == 0) {
        (void)take(gate, 1);
        _exit(0);
    }
    char *area = map_with(MAP_PRIVATE | MAP_ANONYMOUS, -1, 0, MOST_FILES, PROT_NONE);
    long count = 0;
    for (; count < MOST_FILES; count++) {
        int file = sized_file("/tmp/lent", 1);
        CHECK(mmap(area + (count * PAGE), PAGE, PROT_READ, MAP_SHARED | MAP_FIXED, file, 0) ==
              area + (count * PAGE));
        CHECK(close(file) == 0 && unlink("/tmp/lent") == 0);
        CHECK_EQUAL(area[count * PAGE], '\0');
    }
    struct message message = {.type = PM_WAIT, .buffers = {buffer_in(area, count * PAGE)}};
    *PAYLOAD_AS(struct pm_wait, &message.payload) =
        (struct pm_wait){.selector = PM_SELECT_ALL, .options = PM_WAIT_EXITED};
    put(told, "!");
    ipc_call(ENDPOINT_PM, &message);
}

TEST(a_call_that_waits_keeps_no_other_user_from_mapped_files)
{
    int gate[2];
    int told[2];
    pid_t lender;
    make_file("file", "text");
    int file = must_open("file", O_RDONLY);
    CHECK(pipe(gate) == 0 && pipe(told) == 0);
    IN_BACKGROUND (lender) {
        become(USER);
        close(gate[1]);
        lend_many_files(gate[0], told[1]);
    }
    close(told[1]);
    CHECK_STRING(take(told[0], 1), "!");
    let_others_run();
    IN_CHILD {
        become(OTHER_USER);
        CHECK_EQUAL(*map(file, 0, 1, PROT_READ), 't');
    }
    close(gate[1]);
    finish(lender);
}
