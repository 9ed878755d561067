/*
 * random_calls SEED COUNT makes that many random file and process calls, and prints each with its
 * result. What it prints depends only on the seed and on the system's answers: it shows no
 * process ID, inode number or time of day, and no call can wait or race. Names and descriptors
 * come from small sets, so that calls often meet.
 */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define COUNT(array)      (sizeof(array) / sizeof *(array))
#define ONE_OF(type, ...) ((type[]){__VA_ARGS__}[below(COUNT(((type[]){__VA_ARGS__})))])
#define NAMED(constant)   {#constant, constant}

enum {
    FIRST_DESCRIPTOR = 3,
    DESCRIPTOR_LIMIT = 12,
    NESTING = 16, /* so that no run of ".." gets out of the test's folder */
    OLD_SECONDS = 1000,
    LARGEST_TRANSFER = 9000,
    LARGEST_PIPE_WRITE = 50, /* so that no pipe fills, which Linux counts in pages */
    CHILD_CALLS = 12,
    SLEEPERS = 3,
};

struct constant {
    const char *name;
    int value;
};

static const struct constant errors[] = {
    NAMED(EPERM),  NAMED(ENOENT), NAMED(ESRCH),  NAMED(ENXIO),  NAMED(ENOEXEC), NAMED(EBADF),
    NAMED(ECHILD), NAMED(EAGAIN), NAMED(EACCES), NAMED(EBUSY),  NAMED(EEXIST),  NAMED(ENOTDIR),
    NAMED(EISDIR), NAMED(EINVAL), NAMED(EMFILE), NAMED(ESPIPE), NAMED(EPIPE),   NAMED(ENOTEMPTY),
    NAMED(ENOTTY), NAMED(ELOOP),  NAMED(ERANGE)};

static uint64_t state;
static const char *program;
static char home[PATH_MAX] = ".";
static bool is_child;
static pid_t sleepers[SLEEPERS];
static volatile sig_atomic_t signals_caught;

static void run(long count);

/* Knuth's MMIX generator. */
static unsigned below(size_t limit)
{
    state = (state * 6364136223846793005U) + 1442695040888963407U;
    return (unsigned)((state >> 33) % limit);
}

/* Each of these draws an argument, and prints it. C leaves the order of arguments open, so no call
 * has two of them among its own. */

static long number(long value)
{
    printf(" %ld", value);
    return value;
}

static int choice(const struct constant *constants, size_t count)
{
    const struct constant *chosen = &constants[below(count)];
    printf(" %s", chosen->name);
    return chosen->value;
}

#define CHOICE(...)                                                                                \
    choice((struct constant[]){__VA_ARGS__}, COUNT(((struct constant[]){__VA_ARGS__})))
#define MAYBE(flag, one_in) (below(one_in) == 0 ? (printf("|" #flag), flag) : 0)

static int descriptor(void)
{
    return (int)number(FIRST_DESCRIPTOR + below(DESCRIPTOR_LIMIT - FIRST_DESCRIPTOR + 1));
}

static int start(void)
{
    return below(5) == 0 ? descriptor() : AT_FDCWD;
}

static const char *path(void)
{
    static char texts[2][PATH_MAX];
    static unsigned turn;
    char *text = texts[turn++ % 2];
    char *end = text;
    for (int left = ONE_OF(int, 1, 1, 1, 1, 1, 2, 2, 2, 3); left > 0; left--) {
        if (below(200) == 0) {
            end += sprintf(end, "%0*d", NAME_MAX, 0);
        } else {
            end = stpcpy(end, below(12) == 0 ? ONE_OF(const char *, ".", "..")
                                             : ONE_OF(const char *, "a", "b", "c", "d"));
        }
        end = stpcpy(end, left > 1 || below(12) == 0 ? "/" : "");
    }
    printf(" '%s'", text);
    return text;
}

static mode_t mode(void)
{
    mode_t value = ONE_OF(mode_t, 0777, 0777, 0777, 0755, 0666, 0644, 0700, 0570, 0333, 0, 01777,
                          02777, 04755, 06777, 02666);
    printf(" %#o", (unsigned)value);
    return value;
}

static int identity(void)
{
    return (int)number(ONE_OF(int, -1, 0, 0, 1, 2));
}

static off_t offset(void)
{
    return number(ONE_OF(off_t, -1, 0, 0, 1, 7, 100, 4095, 4096, 5000, 70000));
}

/* Prints a call's outcome. Returns whether it succeeded. */
static bool result(long value)
{
    int error = errno;
    if (value >= 0) {
        printf(" = %ld", value);
        return true;
    }
    for (size_t i = 0; i < COUNT(errors); i++) {
        if (errors[i].value == error) {
            printf(" = %s", errors[i].name);
            return false;
        }
    }
    printf(" = %s", strerror(error));
    return false;
}

static mode_t type_of(int file)
{
    struct stat status;
    return fstat(file, &status) == 0 ? status.st_mode & S_IFMT : 0;
}

/* On Riffle, a pipe that has no name has no owner or mode of its own. */
static int descriptor_of_no_pipe(void)
{
    int file = descriptor();
    return type_of(file) == S_IFIFO ? -1 : file;
}

/* Names */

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

static uint32_t hash(const void *bytes, size_t size)
{
    uint32_t sum = 0;
    for (size_t i = 0; i < size; i++) {
        sum = (sum * 31) + ((const uint8_t *)bytes)[i];
    }
    return sum;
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

/* Attributes */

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

/* Descriptors */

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

/* Processes */

/* The first process keeps root as its real ID, so that it can always go back. */
static void call_set_user(void)
{
    uid_t user = (uid_t)identity();
    if (is_child && below(2) == 0) {
        result(below(2) == 0 ? setuid(user) : setreuid((uid_t)identity(), user));
    } else {
        result(seteuid(geteuid() == 0 ? user : 0));
    }
    printf(" %d %d", (int)getuid(), (int)geteuid());
}

static void call_set_group(void)
{
    gid_t group = (gid_t)identity();
    unsigned kind = (unsigned)number(below(3));
    result(kind == 0   ? setgid(group)
           : kind == 1 ? setegid(group)
                       : setregid((gid_t)identity(), group));
    printf(" %d %d", (int)getgid(), (int)getegid());
}

static void catch_signal(int signal)
{
    (void)signal;
    signals_caught++;
}

static void call_signal(void)
{
    sigset_t set;
    int which = CHOICE(NAMED(SIGUSR1), NAMED(SIGURG), NAMED(SIGPIPE));
    sigemptyset(&set);
    sigaddset(&set, which);
    struct sigaction action = {.sa_handler = below(3) == 0 ? SIG_IGN : catch_signal};
    unsigned kind = (unsigned)number(below(3));
    result(kind == 0   ? kill(getpid(), which)
           : kind == 1 ? sigaction(which, &action, NULL)
                       : sigprocmask(CHOICE(NAMED(SIG_BLOCK), NAMED(SIG_UNBLOCK)), &set, NULL));
    sigpending(&set);
    printf(" caught %d pending %d", (int)signals_caught, sigismember(&set, which));
}

static void show_wait(pid_t outcome, int status)
{
    if (!result(outcome > 0 ? 1 : outcome) || outcome == 0) {
        return;
    }
    if (WIFEXITED(status)) {
        printf(" exited %d", WEXITSTATUS(status));
    } else {
        printf(" %s", WIFSIGNALED(status)  ? "killed"
                      : WIFSTOPPED(status) ? "stopped"
                                           : "continued");
    }
}

static void end_sleepers(void)
{
    for (size_t i = 0; i < SLEEPERS; i++) {
        if (sleepers[i] > 0 && kill(sleepers[i], SIGKILL) == 0) {
            waitpid(sleepers[i], NULL, 0);
        }
    }
}

/* Fails, since nothing here is a program. Riffle lets a file that is open for writing be run. */
static void call_execve(void)
{
    execv(path(), (char *[]){"program", NULL});
    errno = errno == ETXTBSY ? ENOEXEC : errno;
    result(-1);
}

static void go_on_after_exec(void)
{
    char seed[24];
    snprintf(seed, sizeof seed, "%u", below(UINT32_MAX));
    printf("\nexec");
    fflush(stdout);
    result(execv(program, (char *[]){(char *)program, seed, NULL}));
}

/* The child makes some calls while its parent waits. */
/* NOLINTNEXTLINE(misc-no-recursion): a child doesn't fork. */
static void call_fork(void)
{
    fflush(stdout);
    pid_t child = is_child ? -1 : fork();
    if (child == 0) {
        is_child = true;
        state ^= state >> 32;
        run(CHILD_CALLS);
        if (below(4) == 0) {
            go_on_after_exec();
        }
        fflush(stdout);
        _exit(below(4) == 0 ? raise(SIGKILL) : (int)below(256));
    }
    int status = 0;
    if (child > 0) {
        pid_t outcome = waitpid(child, &status, 0);
        printf("\nwaitpid");
        show_wait(outcome, status);
    }
}

static void signal_sleeper(pid_t sleeper)
{
    siginfo_t ignored;
    int which = CHOICE(NAMED(0), NAMED(SIGSTOP), NAMED(SIGCONT), NAMED(SIGKILL));
    if (which == SIGSTOP) {
        /* Or there might be no new stop to wait for. */
        kill(sleeper, SIGCONT);
    }
    if (result(kill(sleeper, which)) && (which == SIGSTOP || which == SIGKILL)) {
        int awaited = which == SIGSTOP ? WSTOPPED | WEXITED : WEXITED;
        result(waitid(P_PID, (id_t)sleeper, &ignored, awaited | WNOWAIT));
    }
}

/* Starts, signals, regroups or waits for a child that does nothing. */
static void call_on_sleeper(void)
{
    pid_t *sleeper = &sleepers[number(below(SLEEPERS))];
    pid_t other = sleepers[number(below(SLEEPERS))];
    unsigned kind = (unsigned)number(below(3));
    int status = 0;
    if (*sleeper == 0) {
        *sleeper = is_child ? 0 : fork();
        while (*sleeper == 0 && !is_child) {
            pause();
        }
    } else if (kind == 0 && !is_child) {
        signal_sleeper(*sleeper);
    } else if (kind == 1) {
        result(setpgid(*sleeper, other));
        printf(" leads %d", getpgid(*sleeper) == *sleeper);
    } else {
        int flags = WNOHANG | MAYBE(WUNTRACED, 2);
        pid_t outcome = waitpid(*sleeper, &status, flags | MAYBE(WCONTINUED, 2));
        show_wait(outcome, status);
        *sleeper = outcome > 0 && WIFSIGNALED(status) ? 0 : *sleeper;
    }
}

static void call_setsid(void)
{
    if (below(2) == 0) {
        result(setpgid(0, 0));
    } else if (is_child) {
        result(setsid() < 0 ? -1 : 0);
    }
    printf(" leads %d %d", getpgrp() == getpid(), getsid(0) == getpid());
}

#define CALL(name, weight) {#name, call_##name, weight}

static const struct call {
    const char *name;
    void (*make)(void);
    unsigned weight;
} calls[] = {
    CALL(open, 14),      CALL(mkdir, 6),     CALL(mkfifo, 1),   CALL(symlink, 3), CALL(link, 3),
    CALL(unlink, 9),     CALL(rename, 7),    CALL(readlink, 1), CALL(readdir, 2), CALL(chdir, 2),
    CALL(chdir_home, 2), CALL(stat, 7),      CALL(fstat, 3),    CALL(access, 2),  CALL(chmod, 3),
    CALL(chown, 3),      CALL(utimensat, 3), CALL(truncate, 3), CALL(umask, 1),   CALL(read, 6),
    CALL(write, 7),      CALL(lseek, 2),     CALL(close, 7),    CALL(dup, 2),     CALL(fcntl, 2),
    CALL(pipe, 1),       CALL(poll, 2),      CALL(fsync, 1),    CALL(lock, 4),    CALL(flock, 2),
    CALL(set_user, 3),   CALL(set_group, 1), CALL(signal, 2),   CALL(execve, 1),  CALL(fork, 1),
    CALL(on_sleeper, 2), CALL(setsid, 1),
};

/* NOLINTNEXTLINE(misc-no-recursion): see call_fork. */
static void run(long count)
{
    unsigned total = 0;
    for (size_t i = 0; i < COUNT(calls); i++) {
        total += calls[i].weight;
    }
    for (; count > 0; count--) {
        const struct call *call = calls;
        for (unsigned left = below(total); left >= call->weight; call++) {
            left -= call->weight;
        }
        printf("\n%s", call->name);
        call->make();
    }
}

static bool make_home(void)
{
    umask(0);
    for (int depth = 0; depth < NESTING; depth++) {
        if (mkdir("nest", 0777) != 0 || chdir("nest") != 0) {
            return false;
        }
    }
    struct rlimit limit = {.rlim_cur = DESCRIPTOR_LIMIT, .rlim_max = DESCRIPTOR_LIMIT};
    return getcwd(home, sizeof home) && setrlimit(RLIMIT_NOFILE, &limit) == 0;
}

/* Without a count, it is a child that goes on after an exec. */
int main(int count, char **arguments)
{
    program = arguments[0];
    state = count > 1 ? strtoull(arguments[1], NULL, 10) : 0;
    is_child = count < 3;
    if (!is_child && !make_home()) {
        perror("random_calls");
        return EXIT_FAILURE;
    }
    struct sigaction action = {.sa_handler = catch_signal};
    sigaction(SIGUSR1, &action, NULL);
    sigaction(SIGPIPE, &action, NULL);
    run(is_child ? CHILD_CALLS : strtol(arguments[2], NULL, 10));
    end_sleepers();
    puts(is_child ? "" : "\nend");
    return EXIT_SUCCESS;
}
