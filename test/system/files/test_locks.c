/* Record locks, and flock. */
#include "files.h"

#include <sys/file.h>

static int file;

static int lock(int command, short type, off_t start, off_t length)
{
    struct flock range = {.l_type = type, .l_whence = SEEK_SET, .l_start = start, .l_len = length};
    return fcntl(file, command, &range);
}

static void set(short type, off_t start, off_t length)
{
    CHECK_EQUAL(lock(F_SETLK, type, start, length), 0);
}

/* What another process finds at this byte. */
static void expect(off_t byte, short type, off_t start, off_t length)
{
    IN_CHILD {
        struct flock found = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
        CHECK_EQUAL(fcntl(file, F_GETLK, &found), 0);
        CHECK_EQUAL(found.l_type, type);
        CHECK_EQUAL(found.l_start, start);
        CHECK_EQUAL(found.l_len, length);
        CHECK(type == F_UNLCK || found.l_pid == getppid());
    }
}

TEST(readers_share_and_writers_exclude)
{
    file = must_open("file", O_RDWR | O_CREAT);
    set(F_RDLCK, 0, 10);
    set(F_WRLCK, 20, 0);
    IN_CHILD {
        set(F_RDLCK, 5, 15);
        CHECK_FAILS(lock(F_SETLK, F_WRLCK, 9, 1), EAGAIN);
        CHECK_FAILS(lock(F_SETLK, F_RDLCK, 1LL << 40, 1), EAGAIN);
        set(F_WRLCK, 20, -10);
    }
    set(F_WRLCK, 0, 0);
}

TEST(ranges_split_and_merge)
{
    file = must_open("file", O_RDWR | O_CREAT);
    set(F_WRLCK, 0, 30);
    set(F_RDLCK, 10, 10);
    expect(5, F_WRLCK, 0, 10);
    expect(15, F_RDLCK, 10, 10);
    expect(25, F_WRLCK, 20, 10);
    set(F_WRLCK, 10, 10);
    set(F_WRLCK, 30, 0);
    expect(15, F_WRLCK, 0, 0);
    set(F_UNLCK, 5, 5);
    expect(7, F_UNLCK, 7, 1);
    expect(10, F_WRLCK, 10, 0);
    close(must_open("file", O_RDONLY));
    expect(10, F_UNLCK, 10, 1);
}

TEST(bad_locks_are_refused)
{
    file = must_open("file", O_RDONLY | O_CREAT);
    CHECK_FAILS(lock(F_SETLK, F_WRLCK, 0, 0), EBADF);
    CHECK_FAILS(lock(F_SETLK, 99, 0, 0), EINVAL);
    CHECK_FAILS(lock(F_SETLK, F_RDLCK, -1, 0), EINVAL);
    CHECK_FAILS(lock(F_SETLK, F_RDLCK, 1, -2), EINVAL);
    CHECK_FAILS(lock(F_SETLK, F_RDLCK, INT64_MAX, 2), EOVERFLOW);
}

TEST(a_waiter_gets_the_lock_or_a_signal)
{
    file = must_open("file", O_RDWR | O_CREAT);
    set(F_WRLCK, 0, 0);
    IN_CHILD {
        interrupt_often(0);
        CHECK_FAILS(lock(F_SETLKW, F_WRLCK, 0, 1), EINTR);
    }
    pid_t child = 0;
    IN_BACKGROUND (child) {
        CHECK_EQUAL(lockf(file, F_LOCK, 1), 0);
        CHECK_STRING(contents("file"), "done");
    }
    let_others_run();
    CHECK_EQUAL(pwrite(file, "done", 4, 0), 4);
    set(F_UNLCK, 0, 1);
    finish(child);
}

TEST(one_side_of_a_deadlock_is_told)
{
    int ready[2];
    CHECK_EQUAL(pipe(ready), 0);
    file = must_open("file", O_RDWR | O_CREAT);
    set(F_WRLCK, 0, 1);
    pid_t child = 0;
    IN_BACKGROUND (child) {
        set(F_WRLCK, 1, 1);
        put(ready[1], "x");
        _exit(lock(F_SETLKW, F_WRLCK, 0, 1) && errno == EDEADLK);
    }
    take(ready[0], 1);
    int was_told = lock(F_SETLKW, F_WRLCK, 1, 1) && errno == EDEADLK;
    close(file);
    CHECK_EQUAL(was_told + WEXITSTATUS(wait_status(child)), 1);
}

TEST(flock_belongs_to_the_open_file)
{
    file = must_open("file", O_RDWR | O_CREAT);
    int other = must_open("file", O_RDONLY);
    int copy = dup(file);
    CHECK_EQUAL(flock(file, LOCK_EX), 0);
    IN_CHILD {
        set(F_WRLCK, 0, 0);
    }
    close(file);
    CHECK_FAILS(flock(other, LOCK_SH | LOCK_NB), EWOULDBLOCK);
    CHECK_EQUAL(flock(copy, LOCK_SH), 0);
    CHECK_EQUAL(flock(other, LOCK_SH | LOCK_NB), 0);
    close(copy);
    CHECK_EQUAL(flock(other, LOCK_EX | LOCK_NB), 0);
}
