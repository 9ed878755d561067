/* Calls on a file's mode, owner, times and size. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "test/system/files/random_calls/random_calls.h"

enum {
    OLD_SECONDS = 1000,
};

/* On Riffle, a pipe that has no name has no owner or mode of its own. */
static int descriptor_of_no_pipe(void)
{
    int file = descriptor();
    return type_of(file) == S_IFIFO ? -1 : file;
}

static void show_status(int outcome, const struct stat *status)
{
    if (result(outcome)) {
        printf(" %#o links %ld owner %d:%d size %ld modified %ld", (unsigned)status->st_mode,
               (long)status->st_nlink, (int)status->st_uid, (int)status->st_gid,
               S_ISDIR(status->st_mode) ? 0 : (long)status->st_size,
               status->st_mtime < OLD_SECONDS && !S_ISFIFO(status->st_mode) ? (long)status->st_mtime
                                                                            : -1);
    }
}

static void call_stat(void)
{
    struct stat status;
    int from = start();
    const char *name = path();
    show_status(fstatat(from, name, &status, MAYBE(AT_SYMLINK_NOFOLLOW, 2)), &status);
}

static void call_fstat(void)
{
    struct stat status;
    show_status(fstat(descriptor_of_no_pipe(), &status), &status);
}

static void call_access(void)
{
    const char *name = path();
    int wanted = (int)number(below((R_OK | W_OK | X_OK) + 1));
    result(faccessat(AT_FDCWD, name, wanted, MAYBE(AT_EACCESS, 2)));
}

static void call_chmod(void)
{
    mode_t wanted = mode();
    result(below(4) == 0 ? fchmod(descriptor_of_no_pipe(), wanted) : chmod(path(), wanted));
}

static void call_chown(void)
{
    uid_t user = (uid_t)identity();
    gid_t group = (gid_t)identity();
    const char *name = path();
    result(fchownat(AT_FDCWD, name, user, group, MAYBE(AT_SYMLINK_NOFOLLOW, 2)));
}

static void call_utimensat(void)
{
    struct timespec times[2];
    for (size_t i = 0; i < COUNT(times); i++) {
        times[i].tv_sec = number(below(OLD_SECONDS));
        times[i].tv_nsec =
            CHOICE(NAMED(0), NAMED(0), NAMED(0), NAMED(UTIME_NOW), NAMED(UTIME_OMIT));
    }
    const char *name = path();
    result(utimensat(AT_FDCWD, name, below(4) == 0 ? NULL : times, MAYBE(AT_SYMLINK_NOFOLLOW, 2)));
}

static void call_truncate(void)
{
    off_t size = offset();
    if (below(2) == 0) {
        result(ftruncate(descriptor(), size));
        return;
    }
    /* If the size stays the same, it is up to the file system whether the time does. */
    const char *name = path();
    if (result(truncate(name, size))) {
        result(utimensat(AT_FDCWD, name, NULL, 0));
    }
}

static void call_umask(void)
{
    result(umask((mode_t)number(ONE_OF(int, 0, 0, 022, 027))));
}

const struct call attribute_calls[] = {
    CALL(stat, 7),     CALL(fstat, 3), CALL(access, 2),
    CALL(chmod, 3),    CALL(chown, 3), CALL(utimensat, 3),
    CALL(truncate, 3), CALL(umask, 1), {0},
};
