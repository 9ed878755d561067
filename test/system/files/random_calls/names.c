/* Calls that make, remove and look up names. */
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "test/system/files/random_calls/random_calls.h"

static void call_open(void)
{
    int from = start();
    const char *name = path();
    int flags = CHOICE(NAMED(O_RDONLY), NAMED(O_WRONLY), NAMED(O_RDWR), NAMED(O_RDWR));
    int making = MAYBE(O_CREAT, 2);
    flags |= making ? making | MAYBE(O_EXCL, 5) : MAYBE(O_DIRECTORY, 6);
    flags |= MAYBE(O_TRUNC, 6);
    flags |= MAYBE(O_APPEND, 5);
    flags |= MAYBE(O_NOFOLLOW, 8);
    flags |= MAYBE(O_CLOEXEC, 4);
    result(openat(from, name, flags | O_NONBLOCK, mode()));
}

static void call_mkdir(void)
{
    int from = start();
    const char *name = path();
    result(mkdirat(from, name, mode()));
}

static void call_mkfifo(void)
{
    const char *name = path();
    result(mkfifo(name, mode()));
}

static void call_symlink(void)
{
    const char *target = path();
    int from = start();
    result(symlinkat(target, from, path()));
}

static void call_link(void)
{
    const char *old = path();
    int from = start();
    const char *new = path();
    result(linkat(AT_FDCWD, old, from, new, MAYBE(AT_SYMLINK_FOLLOW, 2)));
}

static void call_unlink(void)
{
    int from = start();
    const char *name = path();
    result(unlinkat(from, name, MAYBE(AT_REMOVEDIR, 3)));
}

static void call_rename(void)
{
    const char *old = path();
    int from = start();
    result(renameat(AT_FDCWD, old, from, path()));
}

static void call_readlink(void)
{
    char target[8];
    ssize_t length = readlink(path(), target, sizeof target);
    if (result(length)) {
        printf(" '%.*s'", (int)length, target);
    }
}

/* The order of a listing is each file system's own. */
static void call_readdir(void)
{
    DIR *listing = opendir(path());
    if (result(listing ? 0 : -1) && listing) {
        uint32_t sum = 0;
        for (const struct dirent *entry; (entry = readdir(listing));) {
            sum += hash(entry->d_name, strlen(entry->d_name)) * (entry->d_type + 1U);
        }
        printf(" %x", sum);
        closedir(listing);
    }
}

static void call_chdir(void)
{
    char where[PATH_MAX];
    result(below(4) == 0 ? fchdir(descriptor()) : chdir(path()));
    if (result(getcwd(where, sizeof where) ? 0 : -1)) {
        printf(" %s", strstr(where, "/nest/"));
    }
}

static void call_chdir_home(void)
{
    result(chdir(home));
}

const struct call name_calls[] = {
    CALL(open, 14),   CALL(mkdir, 6),  CALL(mkfifo, 1),     CALL(symlink, 3),
    CALL(link, 3),    CALL(unlink, 9), CALL(rename, 7),     CALL(readlink, 1),
    CALL(readdir, 2), CALL(chdir, 2),  CALL(chdir_home, 2), {0},
};
