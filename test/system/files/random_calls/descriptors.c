/* Calls on open files, pipes and locks. */
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "test/system/files/random_calls/random_calls.h"

enum {
    LARGEST_TRANSFER = 9000,
    LARGEST_PIPE_WRITE = 50, /* so that no pipe fills, which Linux counts in pages */
};

static char bytes[LARGEST_TRANSFER];

static size_t transfer_size(void)
{
    return (size_t)number(ONE_OF(int, 0, 1, 10, 300, 4096, LARGEST_TRANSFER));
}

static void call_read(void)
{
    int file = descriptor();
    size_t size = transfer_size();
    ssize_t count = below(3) == 0 ? pread(file, bytes, size, offset()) : read(file, bytes, size);
    if (result(count)) {
        printf(" %x", hash(bytes, (size_t)count));
    }
}

static void call_write(void)
{
    int file = descriptor();
    size_t size = transfer_size();
    size = type_of(file) == S_IFIFO && size > LARGEST_PIPE_WRITE ? LARGEST_PIPE_WRITE : size;
    memset(bytes, 'a' + (int)below(26), size);
    result(below(3) == 0 ? pwrite(file, bytes, size, offset()) : write(file, bytes, size));
}

static int whence(void)
{
    return CHOICE(NAMED(SEEK_SET), NAMED(SEEK_CUR), NAMED(SEEK_END));
}

/* What an offset in a folder means is each file system's own, as is a folder's size. */
static int descriptor_of_no_folder(void)
{
    int file = descriptor();
    return type_of(file) == S_IFDIR ? -1 : file;
}

static void call_lseek(void)
{
    int file = descriptor_of_no_folder();
    off_t distance = offset();
    result(lseek(file, distance, whence()));
}

static void call_close(void)
{
    result(close(descriptor()));
}

static void call_dup(void)
{
    int file = descriptor();
    int target = descriptor();
    result(below(2) == 0 ? dup2(file, target)
                         : fcntl(file, CHOICE(NAMED(F_DUPFD), NAMED(F_DUPFD_CLOEXEC)), target));
}

static void call_fcntl(void)
{
    int file = descriptor();
    int flags = fcntl(file, F_GETFL);
    if (result(fcntl(file, F_GETFD))) {
        printf(" access %d append %d", flags & O_ACCMODE, (flags & O_APPEND) != 0);
    }
    result(below(2) == 0 ? fcntl(file, F_SETFL, O_NONBLOCK | MAYBE(O_APPEND, 2))
                         : fcntl(file, F_SETFD, MAYBE(FD_CLOEXEC, 2)));
}

static void call_pipe(void)
{
    int ends[2];
    if (result(pipe2(ends, O_NONBLOCK | MAYBE(O_CLOEXEC, 2)))) {
        printf(" %d %d", ends[0], ends[1]);
    }
}

static void call_poll(void)
{
    int waiting = 0;
    struct pollfd entry = {.fd = descriptor(), .events = POLLIN | POLLOUT};
    result(poll(&entry, 1, 0));
    printf(" %#x", (unsigned)entry.revents);
    result(ioctl(entry.fd, FIONREAD, &waiting));
    printf(" %d", waiting);
}

static void call_fsync(void)
{
    result(fsync(descriptor()));
}

/* Of several locks in the way, F_GETLK may report any. */
static void call_lock(void)
{
    int file = descriptor_of_no_folder();
    struct flock lock = {.l_type = (short)CHOICE(NAMED(F_RDLCK), NAMED(F_WRLCK), NAMED(F_UNLCK))};
    lock.l_whence = (short)whence();
    lock.l_start = offset();
    lock.l_len = offset();
    if (result(fcntl(file, CHOICE(NAMED(F_SETLK), NAMED(F_SETLK), NAMED(F_GETLK)), &lock))) {
        printf(" %s", lock.l_type == F_UNLCK ? "free" : "held");
    }
}

static void call_flock(void)
{
    int file = descriptor();
    result(flock(file, LOCK_NB | CHOICE(NAMED(LOCK_SH), NAMED(LOCK_EX), NAMED(LOCK_UN))));
}

const struct call descriptor_calls[] = {
    CALL(read, 6), CALL(write, 7), CALL(lseek, 2), CALL(close, 7), CALL(dup, 2),   CALL(fcntl, 2),
    CALL(pipe, 1), CALL(poll, 2),  CALL(fsync, 1), CALL(lock, 4),  CALL(flock, 2), {0},
};
