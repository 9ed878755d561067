/* Calls that take long. Others are served meanwhile, servers move, and the call stays one whole. */
#include "midway.h"

#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/statvfs.h>

#define LONG_BYTES (32 * MEBIBYTE)

static char *shared_bytes(size_t size, char value)
{
    char *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(bytes != MAP_FAILED);
    return memset(bytes, value, size);
}

static void enter_new_mount(void)
{
    make_folder("memory");
    CHECK_EQUAL(mount("none", "memory", "tmpfs", 0, NULL) | chdir("memory"), 0);
}

static void leave_mount(void)
{
    CHECK_EQUAL(chdir(".."), 0);
    CHECK_EQUAL(umount("memory"), 0);
    CHECK_EQUAL(rmdir("memory"), 0);
}

static long size_of_file(void)
{
    return status_of("file").st_size;
}

static void read_whole(const char *device, size_t size)
{
    char *bytes = malloc(size);
    CHECK_EQUAL(read(must_open(device, O_RDONLY), bytes, size), size);
    free(bytes);
}

TEST(a_long_read_of_a_device_is_whole)
{
    read_whole("/dev/zero", 130 * MEBIBYTE);
    read_whole("/dev/urandom", 17 * MEBIBYTE);
}

TEST(vfs_moves_during_a_long_read_which_a_signal_then_ends)
{
    const ssize_t size = 640 * MEBIBYTE; /* many times what it gets through during a move */
    char *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(bytes != MAP_FAILED);
    volatile uint64_t *first = mmap(bytes, PAGE_BYTES, PROT_READ | PROT_WRITE,
                                    MAP_SHARED | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    CHECK(first != MAP_FAILED);
    pid_t reader;
    IN_BACKGROUND (reader) {
        catch_signal(SIGUSR1, 0);
        ssize_t count = read(must_open("/dev/urandom", O_RDONLY), bytes, size);
        CHECK(count > 0 && count < size);
        CHECK_EQUAL(signals_seen, 1);
        CHECK(*(uint64_t *)(bytes + count - sizeof(uint64_t)) != 0 && bytes[count] == 0);
    }
    while (*first == 0) {
        usleep(1000);
    }
    CHECK_EQUAL(system("rerand vfs"), 0);
    CHECK_EQUAL(kill(reader, SIGUSR1), 0);
    finish(reader);
}

/* Runs `meddle` while a child is in one long write to "file", and returns when both are done. */
static int during_a_long_write(int flags, void (*meddle)(int file))
{
    char *bytes = shared_bytes(LONG_BYTES, 'a');
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        int file = must_open("file", O_RDWR | O_CREAT | O_TRUNC | flags);
        pid_t writer;
        IN_BACKGROUND (writer) {
            interrupt_often(0);
            CHECK_EQUAL(write(file, bytes, LONG_BYTES), LONG_BYTES);
        }
        bool is_midway = catch_midway(writer, size_of_file, 0, LONG_BYTES);
        if (is_midway) {
            meddle(file);
        }
        finish(writer);
        if (is_midway) {
            return file;
        }
        close(file);
    }
    check_fail("the observer", "was never served during the write");
}

static void append_line(int file)
{
    (void)file;
    int own = must_open("file", O_WRONLY | O_APPEND);
    put(own, "line");
    close(own);
}

static void ask_position(int file)
{
    CHECK_EQUAL(lseek(file, 0, SEEK_CUR), LONG_BYTES);
}

static void cut_short(int file)
{
    CHECK_EQUAL(ftruncate(file, 1), 0);
}

static void open_afresh(int file)
{
    (void)file;
    make_file("file", "new");
}

TEST(a_long_write_lets_others_be_served_and_stays_atomic)
{
    enter_new_mount();
    int file = during_a_long_write(O_APPEND, append_line);
    CHECK_EQUAL(lseek(file, LONG_BYTES - 1, SEEK_SET), LONG_BYTES - 1);
    CHECK_STRING(take(file, SIZE_MAX), "aline");
    close(file);
    close(during_a_long_write(0, ask_position));
    close(during_a_long_write(0, cut_short));
    CHECK_EQUAL(size_of_file(), 1);
    close(during_a_long_write(0, open_afresh));
    CHECK_STRING(contents("file"), "new");
    leave_mount();
}

TEST(a_killed_writer_lets_go_of_its_file)
{
    char *bytes = shared_bytes(LONG_BYTES, 'a');
    int file = must_open("file", O_RDWR | O_CREAT);
    pid_t writer;
    IN_BACKGROUND (writer) {
        CHECK_EQUAL(write(file, bytes, LONG_BYTES), LONG_BYTES);
    }
    catch_midway(writer, size_of_file, 0, LONG_BYTES);
    CHECK_EQUAL(kill(writer, SIGKILL), 0);
    wait_status(writer);
    put(file, "end");
    CHECK_EQUAL(lseek(file, 0, SEEK_CUR), size_of_file());
    CHECK_EQUAL(unlink("file"), 0);
}

TEST(a_long_transfer_ends_at_the_limit_and_at_the_end)
{
    const long limit = 2 * MEBIBYTE;
    char *bytes = shared_bytes(2 * limit, 'a');
    int file = must_open("file", O_RDWR | O_CREAT);
    CHECK_EQUAL(setrlimit(RLIMIT_FSIZE, &(struct rlimit){limit + 1, limit + 1}), 0);
    bytes[limit - 1] = 'z';
    CHECK_EQUAL(pwrite(file, bytes, 2 * limit, 1), limit);
    CHECK_EQUAL(pread(file, bytes, 2 * limit, 2), limit - 1);
    CHECK_EQUAL(bytes[limit - 2], 'z');
    CHECK_EQUAL(lseek(file, 0, SEEK_CUR), 0);
}

static long free_bytes_after_a_call(void)
{
    CHECK_FAILS(access("absent", F_OK), ENOENT);
    return free_bytes();
}

TEST(tmpfs_serves_others_while_it_frees_a_file)
{
    const long size = 4 * LONG_BYTES;
    char *bytes = shared_bytes(LONG_BYTES, 'a');
    bool was_served = false;
    enter_new_mount();
    for (int attempt = 0; attempt < ATTEMPTS && !was_served; attempt++) {
        int file = must_open("file", O_WRONLY | O_CREAT);
        while (size_of_file() < size) {
            CHECK_EQUAL(write(file, bytes, LONG_BYTES), LONG_BYTES);
        }
        close(file);
        long before = free_bytes();
        pid_t remover;
        IN_BACKGROUND (remover) {
            CHECK_EQUAL(unlink("file"), 0);
            CHECK(free_bytes() > before + (size * 7 / 8));
        }
        was_served = catch_midway(remover, free_bytes_after_a_call, before, before + size);
        CHECK_EQUAL(system("rerand tmpfs"), 0);
        finish(remover);
    }
    CHECK(was_served);
    leave_mount();
}

static struct statvfs volume(void)
{
    struct statvfs status;
    CHECK_EQUAL(statvfs("/tmp", &status), 0);
    return status;
}

TEST(a_sparse_file_counts_what_is_cut_from_it)
{
    const long pieces = 3000;
    const long stride = 1024 * MEBIBYTE; /* each has an index page, and four share another */
    const long sectors_a_page = PAGE_BYTES / 512;
    enter_new_mount();
    struct statvfs before = volume();
    int file = must_open("file", O_WRONLY | O_CREAT);
    for (long piece = 0; piece < pieces; piece++) {
        CHECK_EQUAL(pwrite(file, "x", 1, piece * stride), 1);
    }
    for (long kept = pieces; kept >= 0; kept -= pieces / 3) {
        long pages = kept == 0 ? 0 : (2 * kept) + (kept / 4) + 1;
        CHECK_EQUAL(ftruncate(file, kept * stride), 0);
        CHECK_EQUAL(status_of("file").st_blocks, pages * sectors_a_page);
        CHECK_EQUAL(before.f_bfree - volume().f_bfree, pages);
    }
    close(file);
    leave_mount();
}

static long free_inodes(void)
{
    return (long)volume().f_ffree;
}

static void make_names(long count)
{
    for (long number = 0; number < count; number++) {
        char name[32];
        (void)snprintf(name, sizeof name, "%ld", number);
        CHECK_EQUAL(mkfifo(name, 0600), 0);
    }
}

TEST(tmpfs_serves_others_while_it_frees_a_volume)
{
    const long names = 20000;
    long before = free_inodes();
    bool was_served = false;
    for (int attempt = 0; attempt < ATTEMPTS && !was_served; attempt++) {
        enter_new_mount();
        make_names(names);
        CHECK_EQUAL(chdir(".."), 0);
        pid_t remover;
        IN_BACKGROUND (remover) {
            CHECK_EQUAL(umount("memory"), 0);
            CHECK_EQUAL(free_inodes(), before);
        }
        was_served = catch_midway(remover, free_inodes, before - names, before);
        finish(remover);
        CHECK_EQUAL(rmdir("memory"), 0);
    }
    CHECK(was_served);
}

TEST(getcwd_finds_a_forgotten_name_in_a_large_folder)
{
    char path[PATH_MAX];
    enter_new_mount();
    make_names(10000);
    make_folder("old");
    int folder = must_open("old", O_RDONLY);
    CHECK_EQUAL(rename("old", "new") | fchdir(folder) | close(folder), 0);
    CHECK_STRING(strstr(getcwd(path, sizeof path), "/memory"), "/memory/new");
    CHECK_EQUAL(chdir(".."), 0);
    leave_mount();
}

TEST(a_deep_tree_that_was_removed_under_a_process_is_freed)
{
    const int depth = 500;
    long before = free_inodes();
    enter_new_mount();
    int top = must_open(".", O_RDONLY);
    for (int level = 0; level < depth; level++) {
        make_folder("d");
        CHECK_EQUAL(chdir("d"), 0);
    }
    int bottom = must_open(".", O_RDONLY);
    for (int level = 0; level < depth; level++) {
        CHECK_EQUAL(chdir(".."), 0);
        CHECK_EQUAL(rmdir("d"), 0);
    }
    CHECK_EQUAL(close(bottom) | close(top), 0);
    CHECK_EQUAL(free_inodes(), before - 1);
    leave_mount();
}
