/* Which uses of a file change which of its times: on the disk, in /tmp, and with no name at all. */
#include "files.h"

#include <dirent.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <time.h>

#define LONG_AGO 1000

static const struct timespec long_ago[] = {{.tv_sec = LONG_AGO}, {.tv_sec = LONG_AGO}};

static void in_both_places(void (*check)(void))
{
    char folder[] = "/tmp/times-XXXXXX";
    check();
    CHECK(mkdtemp(folder) && chdir(folder) == 0);
    check();
    CHECK_EQUAL(system("rm -r \"$PWD\""), 0);
}

static struct stat status_by(int descriptor)
{
    struct stat status;
    CHECK_EQUAL(fstat(descriptor, &status), 0);
    return status;
}

static int64_t ns(struct timespec time)
{
    return (time.tv_sec * 1000000000L) + time.tv_nsec;
}

static void check_pipe_times(int reader, int writer)
{
    CHECK_EQUAL(futimens(writer, long_ago), 0);
    struct stat before = status_by(reader);
    CHECK_EQUAL(before.st_mtime, LONG_AGO);
    let_others_run();
    put(writer, "ab");
    struct stat written = status_by(reader);
    CHECK(ns(written.st_mtim) > ns(before.st_ctim) && ns(written.st_ctim) > ns(before.st_ctim));
    CHECK_EQUAL(written.st_atime, LONG_AGO);

    let_others_run();
    CHECK_STRING(take(reader, 1), "a");
    struct stat read = status_by(writer);
    CHECK(ns(read.st_atim) > ns(written.st_mtim));
    CHECK(ns(read.st_mtim) == ns(written.st_mtim) && ns(read.st_ctim) == ns(written.st_ctim));

    let_others_run();
    put(writer, "c");
    CHECK(ns(status_by(reader).st_mtim) > ns(read.st_atim));
}

static void check_fifo(void)
{
    CHECK_EQUAL(mkfifo("fifo", 0600), 0);
    int fifo = must_open("fifo", O_RDWR);
    check_pipe_times(fifo, fifo);
    CHECK(close(fifo) == 0 && status_of("fifo").st_mtime > LONG_AGO);
}

TEST(a_fifo_notes_its_writes_and_reads)
{
    in_both_places(check_fifo);
}

TEST(so_does_a_pipe_with_no_name)
{
    int ends[2];
    time_t start = time(NULL);
    CHECK(pipe(ends) == 0 && status_by(ends[0]).st_mtime >= start - 1);
    check_pipe_times(ends[0], ends[1]);
}

static void check_owner_and_mode(int descriptor, mode_t first_mode)
{
    struct stat status = status_by(descriptor);
    CHECK(status.st_uid == 0 && status.st_mode == first_mode);
    CHECK(fchown(descriptor, ALICE, STAFF) == 0 && fchmod(descriptor, 0640) == 0);
    IN_CHILD {
        become(BOB);
        status = status_by(descriptor);
        CHECK(status.st_uid == ALICE && status.st_gid == STAFF);
        CHECK_EQUAL(status.st_mode, (first_mode & S_IFMT) | 0640);
        CHECK_FAILS(fchmod(descriptor, 0666), EPERM);
    }
}

TEST(a_pipe_and_a_socket_have_an_owner_and_a_mode)
{
    int ends[2];
    CHECK_EQUAL(pipe(ends), 0);
    check_owner_and_mode(ends[0], S_IFIFO | 0600);
    CHECK_EQUAL(status_by(ends[1]).st_uid, ALICE);
    check_owner_and_mode(socket(AF_INET, SOCK_DGRAM, 0), S_IFSOCK | 0777);
    become(BOB);
    CHECK(pipe(ends) == 0 && status_by(ends[0]).st_uid == BOB && status_by(ends[0]).st_gid == BOB);
}

/* The first use after a change counts, and the next one doesn't. */
static void check_access(const char *path, void (*use)(const char *path))
{
    CHECK_EQUAL(utimensat(AT_FDCWD, path, long_ago, AT_SYMLINK_NOFOLLOW), 0);
    struct stat before = status_of(path);
    let_others_run();
    use(path);
    struct stat after = status_of(path);
    check_true(path, ns(after.st_atim) > ns(before.st_ctim));
    check_true(path, after.st_mtime == LONG_AGO && ns(after.st_ctim) == ns(before.st_ctim));
#ifdef __riffle__ /* the Linux that we boot doesn't mount its root with relatime */
    let_others_run();
    use(path);
    check_equal(path, ns(status_of(path).st_atim), ns(after.st_atim));
#endif
}

static void read_file(const char *path)
{
    contents(path);
}

static void map_file(const char *path)
{
    CHECK(mmap(NULL, 1, PROT_READ, MAP_SHARED, must_open(path, O_RDONLY), 0) != MAP_FAILED);
}

static void read_link(const char *path)
{
    char target[8];
    CHECK(readlink(path, target, sizeof target) > 0);
}

static void list_folder(const char *path)
{
    DIR *folder = opendir(path);
    CHECK(folder && readdir(folder) && closedir(folder) == 0);
}

static void check_access_times(void)
{
    make_file("file", "text");
    make_file("empty", "");
    make_folder("folder");
    CHECK_EQUAL(symlink("file", "link"), 0);
    check_access("file", read_file);
    check_access("empty", read_file);
    check_access("link", read_link);
    check_access("link", read_file);
    check_access("file", map_file);
    check_access("folder", list_folder);
}

TEST(reading_sets_the_access_time)
{
    in_both_places(check_access_times);
}
