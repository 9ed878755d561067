/* Descriptors, and reading and writing regular files. */
#include "files.h"

#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <sys/uio.h>

TEST(the_lowest_free_descriptor_is_used)
{
    int first = must_open("file", O_RDWR | O_CREAT);
    int second = dup(first);
    CHECK_EQUAL(fcntl(first, F_DUPFD, 100), 100);
    CHECK_EQUAL(fcntl(first, F_DUPFD, 100), 101);
    CHECK_EQUAL(close(first), 0);
    CHECK_FAILS(close(first), EBADF);
    CHECK_EQUAL(dup(second), first);
    CHECK_FAILS(fcntl(first, F_DUPFD, -1), EINVAL);
    CHECK_FAILS(fcntl(first, 12345), EINVAL);
    CHECK_FAILS(dup2(first, -1), EBADF);
    CHECK_FAILS(dup2(99, 99), EBADF);
    CHECK_EQUAL(dup2(first, first), first);
    CHECK_FAILS(dup3(first, first, 0), EINVAL);
}

TEST(bad_descriptors_are_refused)
{
    const int numbers[] = {-1, AT_FDCWD, 77, INT_MAX, INT_MIN};
    for (size_t i = 0; i < sizeof numbers / sizeof numbers[0]; i++) {
        char byte = 0;
        CHECK_FAILS(read(numbers[i], &byte, 1), EBADF);
        CHECK_FAILS(write(numbers[i], &byte, 1), EBADF);
        CHECK_FAILS(lseek(numbers[i], 0, SEEK_SET), EBADF);
        CHECK_FAILS(fstat(numbers[i], &(struct stat){0}), EBADF);
        CHECK_FAILS(fchmod(numbers[i], 0), EBADF);
        CHECK_FAILS(fchdir(numbers[i]), EBADF);
        CHECK_FAILS(ftruncate(numbers[i], 0), EBADF);
        CHECK_FAILS(fsync(numbers[i]), EBADF);
        CHECK_FAILS(ioctl(numbers[i], FIONREAD, &(int){0}), EBADF);
    }
    CHECK_FAILS(read(must_open("file", O_WRONLY | O_CREAT), &(char){0}, 1), EBADF);
    CHECK_FAILS(write(must_open("file", O_RDONLY), "x", 1), EBADF);
}

TEST(dup_and_fork_share_the_position_and_flags)
{
    make_file("file", "abcdef");
    int first = must_open("file", O_RDWR | O_CLOEXEC);
    int second = dup(first);
    CHECK_STRING(take(first, 1), "a");
    CHECK_STRING(take(second, 1), "b");
    IN_CHILD {
        CHECK_STRING(take(first, 1), "c");
    }
    CHECK_STRING(take(first, 1), "d");
    CHECK_STRING(contents("file"), "abcdef");
    CHECK_EQUAL(fcntl(first, F_SETFL, O_APPEND | O_WRONLY), 0);
    CHECK_EQUAL(fcntl(second, F_GETFL) & (O_ACCMODE | O_APPEND | O_CLOEXEC), O_RDWR | O_APPEND);
    CHECK_EQUAL(fcntl(first, F_GETFD), FD_CLOEXEC);
    CHECK_EQUAL(fcntl(second, F_GETFD), 0);
}

TEST(exec_closes_only_the_marked_descriptors)
{
    int file = must_open("file", O_WRONLY | O_CREAT);
    CHECK_EQUAL(dup3(file, 8, O_CLOEXEC), 8);
    CHECK_EQUAL(dup2(8, 9), 9);
    IN_CHILD {
        execl("/bin/sh", "sh", "-c", "exec 2>&-; echo closed >&8; echo kept >&9", NULL);
    }
    CHECK_STRING(contents("file"), "kept\n");
}

TEST(the_descriptor_limit_holds_and_creates_nothing)
{
    const int limit = 1500;
    CHECK_EQUAL(setrlimit(RLIMIT_NOFILE, &(struct rlimit){.rlim_cur = limit, .rlim_max = limit}),
                0);
    int last = must_open("file", O_RDWR | O_CREAT);
    while (last < limit - 1) {
        last = must_open("file", O_RDONLY);
    }
    CHECK_FAILS(open("new", O_WRONLY | O_CREAT, 0644), EMFILE);
    CHECK_FAILS(access("new", F_OK), ENOENT);
    CHECK_FAILS(dup(last), EMFILE);
    CHECK_FAILS(dup2(last, limit), EBADF);
    close(700);
    CHECK_FAILS(pipe((int[2]){0}), EMFILE);
    CHECK_EQUAL(dup(last), 700);
}

TEST(open_obeys_its_flags)
{
    make_file("file", "text");
    make_folder("folder");
    CHECK_FAILS(open("absent", O_RDONLY), ENOENT);
    CHECK_FAILS(open("", O_RDONLY), ENOENT);
    CHECK_FAILS(open("file", O_WRONLY | O_CREAT | O_EXCL, 0644), EEXIST);
    CHECK_FAILS(open("file", O_RDONLY | O_DIRECTORY), ENOTDIR);
    CHECK_FAILS(open("file/", O_RDONLY), ENOTDIR);
    CHECK_FAILS(open("new/", O_WRONLY | O_CREAT, 0644), EISDIR);
    CHECK_FAILS(open("folder", O_WRONLY), EISDIR);
    CHECK_FAILS(open("folder", O_RDONLY | O_CREAT, 0644), EISDIR);
    CHECK_FAILS(read(must_open("folder/", O_RDONLY), &(char){0}, 1), EISDIR);
    must_open("file", O_WRONLY | O_CREAT);
    CHECK_STRING(contents("file"), "text");
    put(must_open("file", O_WRONLY | O_TRUNC | O_SYNC), "ab");
    CHECK_STRING(contents("file"), "ab");
}

TEST(appends_from_several_files_all_land_at_the_end)
{
    int first = must_open("file", O_RDWR | O_CREAT | O_APPEND);
    int second = must_open("file", O_WRONLY | O_APPEND);
    put(first, "a");
    put(second, "bb");
    CHECK_EQUAL(lseek(first, 0, SEEK_SET), 0);
    put(first, "c");
    CHECK_EQUAL(lseek(first, 0, SEEK_CUR), 4);
    CHECK_STRING(contents("file"), "abbc");
}

TEST(seeking_and_positioned_transfers)
{
    int file = must_open("file", O_RDWR | O_CREAT);
    put(file, "abcdef");
    CHECK_EQUAL(lseek(file, -2, SEEK_END), 4);
    CHECK_FAILS(lseek(file, -5, SEEK_CUR), EINVAL);
    CHECK_FAILS(lseek(file, INT64_MAX, SEEK_CUR), EINVAL);
    CHECK_FAILS(lseek(file, 0, 99), EINVAL);
    CHECK_EQUAL(pwrite(file, "Z", 1, 9), 1);
    char bytes[16];
    CHECK_EQUAL(pread(file, bytes, sizeof bytes, 5), 5);
    CHECK_EQUAL(memcmp(bytes, "f\0\0\0Z", 5), 0);
    CHECK_EQUAL(pread(file, bytes, sizeof bytes, 100), 0);
    CHECK_FAILS(pread(file, bytes, 1, -1), EINVAL);
    int left = 0;
    CHECK_EQUAL(ioctl(file, FIONREAD, &left), 0);
    CHECK_EQUAL(left, 6);
    CHECK_STRING(take(file, 2), "ef");
    const off_t far = 5LL << 30;
    CHECK_EQUAL(pwrite(file, "x", 1, far), 1);
    CHECK_EQUAL(status_of("file").st_size, far + 1);
    CHECK_EQUAL(unlink("file"), 0);
}

TEST(truncation_cuts_and_extends_with_zeros)
{
    make_file("file", "abcdef");
    int file = must_open("file", O_RDWR);
    CHECK_EQUAL(truncate("file", 2), 0);
    CHECK_EQUAL(ftruncate(file, 4), 0);
    char bytes[8];
    CHECK_EQUAL(read(file, bytes, sizeof bytes), 4);
    CHECK_EQUAL(memcmp(bytes, "ab\0\0", 4), 0);
    CHECK_FAILS(ftruncate(file, -1), EINVAL);
    CHECK_FAILS(ftruncate(must_open("file", O_RDONLY), 0), EINVAL);
    CHECK_FAILS(truncate(".", 0), EISDIR);
    CHECK_EQUAL(fsync(file), 0);
}

TEST(the_file_size_limit_shortens_a_write_and_then_signals)
{
    int file = must_open("file", O_WRONLY | O_CREAT);
    IN_CHILD {
        catch_signal(SIGXFSZ, 0);
        CHECK_EQUAL(setrlimit(RLIMIT_FSIZE, &(struct rlimit){.rlim_cur = 4, .rlim_max = 4}), 0);
        CHECK_EQUAL(write(file, "abcdef", 6), 4);
        CHECK_EQUAL(signals_seen, 0);
        CHECK_FAILS(write(file, "g", 1), EFBIG);
        CHECK_FAILS(ftruncate(file, 5), EFBIG);
        CHECK_EQUAL(signals_seen, 2);
    }
    CHECK_STRING(contents("file"), "abcd");
}

TEST(vectors_gather_and_scatter)
{
    static char large[20000];
    static char back[sizeof large];
    memset(large, 'x', sizeof large);
    int file = must_open("file", O_RDWR | O_CREAT);
    const struct iovec out[] = {{"ab", 2}, {NULL, 0}, {large, sizeof large}, {"c", 1}};
    CHECK_EQUAL(writev(file, out, 4), sizeof large + 3);
    char head[3] = "";
    char tail[3] = "";
    const struct iovec in[] = {{head, 2}, {back, sizeof back}, {tail, 2}};
    lseek(file, 0, SEEK_SET);
    CHECK_EQUAL(readv(file, in, 3), sizeof large + 3);
    CHECK_STRING(head, "ab");
    CHECK_STRING(tail, "c");
    CHECK_EQUAL(memcmp(back, large, sizeof large), 0);
    CHECK_FAILS(writev(file, out, -1), EINVAL);
}

TEST(bad_memory_is_an_error_and_consumes_nothing)
{
    char *page = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    make_file("file", "text");
    int file = must_open("file", O_RDWR);
    int ends[2];
    CHECK_EQUAL(pipe(ends), 0);
    put(ends[1], "piped");
    CHECK_FAILS(read(file, page, 4), EFAULT);
    CHECK_FAILS(read(ends[0], page, 4), EFAULT);
    CHECK_FAILS(write(ends[1], page, 4), EFAULT);
    CHECK_FAILS(stat("file", (struct stat *)page), EFAULT);
    CHECK_STRING(take(file, 9), "text");
    CHECK_STRING(take(ends[0], 9), "piped");
    CHECK_FAILS(write(file, page, 4), EFAULT);
    CHECK_EQUAL(status_of("file").st_size, 4);
}

TEST(an_unlinked_file_lives_until_it_is_closed)
{
    int file = must_open("file", O_RDWR | O_CREAT);
    put(file, "old");
    CHECK_EQUAL(unlink("file"), 0);
    make_file("file", "new");
    put(file, "er");
    struct stat status;
    CHECK_EQUAL(fstat(file, &status), 0);
    CHECK_EQUAL(status.st_nlink, 0);
    CHECK(status.st_ino != status_of("file").st_ino);
    lseek(file, 0, SEEK_SET);
    CHECK_STRING(take(file, 9), "older");
    CHECK_STRING(contents("file"), "new");
}

/* Needs a disk that nobody else is using. */
TEST(the_last_close_frees_a_replaced_file)
{
    struct statvfs before;
    struct statvfs after;
    make_file("old", "old");
    make_file("new", "new");
    int file = must_open("old", O_RDONLY);
    CHECK_EQUAL(statvfs(".", &before), 0);
    CHECK_EQUAL(rename("new", "old"), 0);
    CHECK_EQUAL(fstatvfs(file, &after), 0);
    CHECK_EQUAL(after.f_ffree, before.f_ffree);
    CHECK_STRING(take(file, 9), "old");
    close(file);
    CHECK_EQUAL(statvfs(".", &after), 0);
    CHECK_EQUAL(after.f_ffree, before.f_ffree + 1);
    CHECK_EQUAL(after.f_namemax, NAME_MAX);
}

TEST(times_can_be_set_and_follow_writes)
{
    make_file("file", "text");
    const struct timespec old[2] = {{.tv_sec = 1000}, {.tv_sec = 2000}};
    CHECK_EQUAL(utimensat(AT_FDCWD, "file", old, 0), 0);
    CHECK_EQUAL(status_of("file").st_atime, 1000);
    CHECK_EQUAL(status_of("file").st_mtime, 2000);
    int file = must_open("file", O_WRONLY);
    CHECK_EQUAL(
        futimens(file, (struct timespec[]){{.tv_nsec = UTIME_NOW}, {.tv_nsec = UTIME_OMIT}}), 0);
    CHECK(status_of("file").st_atime > 2000);
    CHECK_EQUAL(status_of("file").st_mtime, 2000);
    CHECK_FAILS(futimens(file, (struct timespec[]){{.tv_nsec = 1000000000}, {0}}), EINVAL);
    put(file, "x");
    CHECK(status_of("file").st_mtime > 2000);
    CHECK_EQUAL(utimes(".", (struct timeval[]){{.tv_sec = 1000}, {.tv_sec = 2000}}), 0);
    CHECK_EQUAL(status_of(".").st_mtime, 2000);
    CHECK_EQUAL(unlink("file"), 0);
    CHECK(status_of(".").st_mtime > 2000);
}

#ifdef __riffle__
enum {
    HIGH_DESCRIPTOR = 4000,
    MANY_CHILDREN = 40, /* their tables would pass a user's quota, if each had room for that */
};

TEST(children_do_not_pay_for_a_high_descriptor_that_is_closed)
{
    become(ALICE);
    CHECK_EQUAL(dup2(STDERR_FILENO, HIGH_DESCRIPTOR), HIGH_DESCRIPTOR);
    close(HIGH_DESCRIPTOR);
    int hold[2];
    CHECK_EQUAL(pipe(hold), 0);
    for (int count = 0; count < MANY_CHILDREN; count++) {
        pid_t child = 0;
        IN_BACKGROUND (child) {
            close(hold[1]);
            take(hold[0], 1);
        }
    }
}

TEST(exec_gives_back_the_room_of_a_large_table_and_a_long_poll)
{
    static struct pollfd entries[HIGH_DESCRIPTOR];
    become(ALICE);
    int hold[2];
    CHECK_EQUAL(pipe2(hold, O_CLOEXEC), 0);
    for (int count = 0; count < MANY_CHILDREN; count++) {
        int failure[2];
        CHECK_EQUAL(pipe2(failure, O_CLOEXEC), 0);
        pid_t child = 0;
        IN_BACKGROUND (child) {
            if (fcntl(hold[0], F_DUPFD_CLOEXEC, HIGH_DESCRIPTOR) >= 0 &&
                poll(entries, HIGH_DESCRIPTOR, 0) >= 0 && dup2(hold[0], STDIN_FILENO) >= 0) {
                execl("/bin/sh", "sh", "-c", "read line", (char *)NULL);
            }
            put(failure[1], strerror(errno));
        }
        close(failure[1]);
        CHECK_STRING(take(failure[0], SIZE_MAX), "");
        close(failure[0]);
    }
}
#endif
