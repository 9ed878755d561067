/*
 * A call that is given a bad pointer fails with EFAULT, whether a server or libc is the first to
 * use it. Linux's system calls do the same, but glibc itself dies of those under __riffle__.
 */
#include "test/system/files/files.h"

#include <arpa/inet.h>
#include <dirent.h>
#include <netinet/in.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/statvfs.h>
#include <sys/times.h>
#include <sys/uio.h>
#include <sys/utsname.h>
#include <time.h>
#include <utime.h>

#define PAGE_BYTES 4096

#define REFUSED(call) CHECK_FAILS(call, EFAULT)

/* Runs the check with each kind of memory that can't be read. The last byte of one kind can be. */
static void with_unreadable(void (*check)(void *bad))
{
    char *pages =
        mmap(NULL, 2 * PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(pages != MAP_FAILED && mprotect(pages + PAGE_BYTES, PAGE_BYTES, PROT_NONE) == 0);
    pages[PAGE_BYTES - 1] = 'a';
    void *const kinds[] = {(void *)0x12345, (void *)0x8000000000000000, (void *)-PAGE_BYTES,
                           pages + PAGE_BYTES, pages + PAGE_BYTES - 1};
    for (size_t index = 0; index < sizeof kinds / sizeof *kinds; index++) {
        check(kinds[index]);
    }
}

static void with_unwritable(void (*check)(void *bad))
{
    with_unreadable(check);
    check(mmap(NULL, PAGE_BYTES, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

static void check_paths(void *bad)
{
    REFUSED(open(bad, O_RDONLY));
    REFUSED(stat(bad, &(struct stat){0}));
    REFUSED(statvfs(bad, &(struct statvfs){0}));
    REFUSED(access(bad, F_OK));
    REFUSED(chdir(bad));
    REFUSED(mkdir(bad, 0777));
    REFUSED(chown(bad, 0, 0));
    REFUSED(truncate(bad, 0));
    REFUSED(unlink(bad));
    REFUSED(rename(".", bad));
    REFUSED(link(bad, "new"));
    REFUSED(symlink(bad, "new"));
    REFUSED(mount("none", ".", bad, 0, NULL));
    REFUSED(umount(bad));
}

TEST(paths)
{
    with_unreadable(check_paths);
}

static void check_exec(void *bad)
{
    char *const good[] = {"false", NULL};
    char *const holds_bad[] = {"false", bad, NULL};
    REFUSED(execve(bad, good, good));
    REFUSED(execve("/bin/false", bad, good));
    REFUSED(execve("/bin/false", good, bad));
    REFUSED(execve("/bin/false", holds_bad, good));
    REFUSED(execve("/bin/false", good, holds_bad));
}

TEST(arguments_and_environment)
{
    with_unreadable(check_exec);
}

static void check_gathering(void *bad)
{
    int ends[2];
    CHECK_EQUAL(pipe(ends), 0);
    REFUSED(writev(ends[1], bad, 1));
    REFUSED(readv(ends[0], bad, 1));
    REFUSED(writev(ends[1], (struct iovec[]){{"ab", 2}, {bad, 2}}, 2));
    CHECK_EQUAL(writev(ends[1], (struct iovec[]){{"ab", 2}, {NULL, 0}}, 2), 2);
    CHECK_STRING(take(ends[0], 9), "ab");
}

static void check_scattering(void *bad)
{
    char good[2];
    int ends[2];
    CHECK_EQUAL(pipe(ends), 0);
    put(ends[1], "ab");
    REFUSED(readv(ends[0], &(struct iovec){bad, 2}, 1));
    CHECK_EQUAL(readv(ends[0], (struct iovec[]){{good, 2}, {bad, 2}}, 2), 2);
    CHECK(memcmp(good, "ab", 2) == 0);
}

TEST(vectors)
{
    with_unreadable(check_gathering);
    with_unwritable(check_scattering);
}

TEST(readv_touches_only_what_it_may_fill)
{
    const size_t size = 256UL << 20;
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    struct rusage usage;
    int ends[2];
    CHECK_EQUAL(pipe(ends), 0);
    put(ends[1], "ab");
    CHECK_EQUAL(readv(ends[0], &(struct iovec){memory, size}, 1), 2);
    CHECK_EQUAL(getrusage(RUSAGE_SELF, &usage), 0);
    CHECK(usage.ru_maxrss < (long)(size >> 10) / 8);
}

TEST(readv_of_a_file_stops_at_the_first_bad_page)
{
    const size_t good = 1UL << 20;
    char *memory = mmap(NULL, 2 * good, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    int file = open("long", O_RDWR | O_CREAT, 0600);
    CHECK_EQUAL(ftruncate(file, (off_t)(2 * good)), 0);
    CHECK_EQUAL(munmap(memory + good, good), 0);
    CHECK_EQUAL(readv(file, &(struct iovec){memory, 2 * good}, 1), good);
    CHECK_EQUAL(lseek(file, 0, SEEK_CUR), good);
}

static void check_file_inputs(void *bad)
{
    REFUSED(utimensat(AT_FDCWD, ".", bad, 0));
    REFUSED(futimens(STDOUT_FILENO, bad));
    REFUSED(fcntl(STDOUT_FILENO, F_SETLK, bad));
    REFUSED(ppoll(NULL, 0, &(struct timespec){0}, bad));
    REFUSED(select(64, NULL, bad, NULL, &(struct timeval){0}));
#ifdef __riffle__
    REFUSED(utimes(".", bad));
    REFUSED(utime(".", bad));
    REFUSED(ppoll(NULL, 0, bad, NULL));
    REFUSED(select(0, NULL, NULL, NULL, bad));
#endif
}

static void check_file_outputs(void *bad)
{
    int lowest_free = dup(0);
    CHECK_EQUAL(close(lowest_free), 0);
    REFUSED(pipe(bad));
    CHECK_EQUAL(must_open(".", O_RDONLY), lowest_free);
    REFUSED(fstat(lowest_free, bad));
    REFUSED(fcntl(lowest_free, F_GETLK, bad));
    REFUSED(select(64, bad, NULL, NULL, &(struct timeval){0}));
    CHECK(getcwd(bad, PAGE_BYTES) == NULL && errno == EFAULT);
}

TEST(structures_about_files)
{
    with_unreadable(check_file_inputs);
    with_unwritable(check_file_outputs);
}

static timer_t timer;

static void check_process_inputs(void *bad)
{
    REFUSED(setrlimit(RLIMIT_CORE, bad));
    REFUSED(nanosleep(bad, NULL));
    CHECK_EQUAL(clock_nanosleep(CLOCK_MONOTONIC, 0, bad, NULL), EFAULT);
    REFUSED(setitimer(ITIMER_REAL, bad, NULL));
    REFUSED(timer_settime(timer, 0, bad, NULL));
    REFUSED(sigsuspend(bad));
    REFUSED(sigaltstack(bad, NULL));
    REFUSED(sigtimedwait(bad, NULL, &(struct timespec){0}));
    REFUSED(sigtimedwait(&(sigset_t){0}, NULL, bad));
#ifdef __riffle__
    REFUSED(clock_settime(CLOCK_REALTIME, bad));
    REFUSED(sigaction(SIGUSR1, bad, NULL));
    REFUSED(sigprocmask(SIG_BLOCK, bad, NULL));
    REFUSED(timer_create(CLOCK_MONOTONIC, bad, &(timer_t){0}));
#endif
}

static pid_t ended_child(void)
{
    pid_t child;
    IN_BACKGROUND (child) {
    }
    return child;
}

static void check_process_outputs(void *bad)
{
    uid_t id;
    REFUSED(getrlimit(RLIMIT_CORE, bad));
    REFUSED(getrusage(RUSAGE_SELF, bad));
    REFUSED(getresuid(&id, bad, &id));
    REFUSED(getresgid(&id, &id, bad));
    REFUSED(uname(bad));
    REFUSED(waitpid(ended_child(), bad, 0));
    REFUSED(wait4(ended_child(), NULL, 0, bad));
    REFUSED(waitid(P_PID, ended_child(), bad, WEXITED));
    REFUSED(clock_gettime(CLOCK_PROCESS_CPUTIME_ID, bad));
    REFUSED(clock_getres(CLOCK_PROCESS_CPUTIME_ID, bad));
    REFUSED(getitimer(ITIMER_REAL, bad));
    REFUSED(timer_gettime(timer, bad));
    REFUSED(sigpending(bad));
    REFUSED(sigprocmask(SIG_BLOCK, NULL, bad));
    REFUSED(sigaltstack(NULL, bad));
#ifdef __riffle__
    REFUSED(times(bad));
    REFUSED(gettimeofday(bad, NULL));
    REFUSED(sigaction(SIGUSR1, NULL, bad));
    REFUSED(timer_create(CLOCK_MONOTONIC, NULL, bad));
#endif
}

static void check_after_signals(void *bad)
{
    sigset_t set;
    CHECK(sigemptyset(&set) == 0 && sigaddset(&set, SIGUSR1) == 0);
    CHECK(sigprocmask(SIG_BLOCK, &set, NULL) == 0 && raise(SIGUSR1) == 0);
    REFUSED(sigwaitinfo(&set, bad));
    interrupt_often(0);
    REFUSED(nanosleep(&(struct timespec){.tv_sec = 100}, bad));
    alarm(0);
}

TEST(structures_about_processes)
{
    CHECK_EQUAL(timer_create(CLOCK_MONOTONIC, NULL, &timer), 0);
    with_unreadable(check_process_inputs);
    with_unwritable(check_process_outputs);
    with_unwritable(check_after_signals);
}

/* A datagram socket on the loopback, which is its own peer. */
static int own_peer(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int end = socket(AF_INET, SOCK_DGRAM, 0);
    CHECK_EQUAL(bind(end, (struct sockaddr *)&address, size), 0);
    CHECK_EQUAL(getsockname(end, (struct sockaddr *)&address, &size), 0);
    CHECK_EQUAL(connect(end, (struct sockaddr *)&address, size), 0);
    return end;
}

static void check_socket_inputs(void *bad)
{
    int end = own_peer();
    REFUSED(bind(end, bad, sizeof(struct sockaddr_in)));
    REFUSED(connect(end, bad, sizeof(struct sockaddr_in)));
    REFUSED(sendto(end, "ab", 2, 0, bad, sizeof(struct sockaddr_in)));
    REFUSED(sendmsg(end, bad, 0));
    REFUSED(sendmsg(end, &(struct msghdr){.msg_iov = bad, .msg_iovlen = 1}, 0));
    REFUSED(sendmsg(end, &(struct msghdr){.msg_iov = &(struct iovec){bad, 2}, .msg_iovlen = 1}, 0));
}

static void check_socket_outputs(void *bad)
{
    struct sockaddr_in address;
    socklen_t size = sizeof address;
    char byte;
    int end = own_peer();
    REFUSED(getsockname(end, bad, &size));
    REFUSED(getpeername(end, (struct sockaddr *)&address, bad));
    REFUSED(getsockopt(end, SOL_SOCKET, SO_TYPE, &size, bad));
    put(end, "ab");
    REFUSED(recvfrom(end, &byte, 1, 0, bad, &size));
    put(end, "ab");
    REFUSED(recvmsg(end, bad, 0));
    put(end, "ab");
    struct iovec pieces[] = {{&byte, 1}, {(char *)bad + 1, 1}};
    REFUSED(recvmsg(end, &(struct msghdr){.msg_iov = pieces, .msg_iovlen = 2}, 0));
}

TEST(sockets)
{
    with_unreadable(check_socket_inputs);
    with_unwritable(check_socket_outputs);
}

static void check_one_path(void *bad)
{
    REFUSED(open(bad, O_RDONLY));
}

TEST(no_signal_is_seen_or_lost)
{
    catch_signal(SIGSEGV, SA_RESETHAND);
    with_unreadable(check_one_path);
    CHECK_EQUAL(signals_seen, 0);

    /* Each signal is asked for only once, so one that a fault swallowed would never come. */
    catch_signal(SIGALRM, 0);
    for (int sent = 0; sent < 50; sent++) {
        const struct itimerval soon = {.it_value.tv_usec = 1000 + (17 * sent)};
        CHECK_EQUAL(setitimer(ITIMER_REAL, &soon, NULL), 0);
        while (signals_seen == sent) {
            check_one_path((void *)PAGE_BYTES);
        }
    }
}

#ifdef __riffle__
/* NOLINTBEGIN(clang-analyzer-unix.Malloc): the errors are the point. */
static void *freed(void)
{
    void *volatile memory = calloc(1, sizeof(int[2]));
    free(memory);
    return memory;
}

static void open_freed_path(void)
{
    open(freed(), O_RDONLY);
}

static void make_pipe_in_freed_array(void)
{
    pipe(freed());
}
/* NOLINTEND(clang-analyzer-unix.Malloc) */

static void check_reported(void (*misuse)(void))
{
    pid_t child;
    IN_BACKGROUND (child) {
        dup2(must_open("report", O_WRONLY | O_CREAT | O_TRUNC), STDERR_FILENO);
        misuse();
    }
    CHECK_EQUAL(WTERMSIG(wait_status(child)), SIGSEGV);
    CHECK(strstr(contents("report"), "heap-use-after-free"));
}

TEST(a_heap_error_is_still_reported)
{
    check_reported(open_freed_path);
    check_reported(make_pipe_in_freed_array);
}
#endif

TEST(a_path_may_lie_in_a_mapped_file)
{
    make_file("name", "name");
    int file = must_open("name", O_RDWR);
    const char *path = mmap(NULL, 2 * PAGE_BYTES, PROT_READ, MAP_SHARED, file, 0);
    CHECK_STRING(contents(path), "name");
    CHECK(open(path + PAGE_BYTES, O_RDONLY) < 0);
}
