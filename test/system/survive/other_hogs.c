/* Processes, descriptors, pipes, locks, file space, the CPU and messages: no user gets them all. */
#include "support.h"

#include "interfaces/protocols/pm.h"

#include <limits.h>
#include <poll.h>
#include <sys/statvfs.h>

#define PROCESSES_A_USER 512
#define DESCRIPTORS      4096
#define FILES_A_USER     8192
#define SLOTS_A_USER     131072
#define PIPES_A_USER     256
#define LOCKS_A_USER     1024
#define QUEUED_SIGNALS   256
#define ROOTS_SHARE      1000
#define CAROL            1003
#define SPINNERS         100
#define SPIN_NS          400000000L

static void fork_to_the_limit(void)
{
    CHECK_EQUAL(fork_all(idle), PROCESSES_A_USER - 1);
    CHECK_EQUAL(errno, EAGAIN);
    CHECK_FAILS(setrlimit(RLIMIT_NPROC, &(struct rlimit){RLIM_INFINITY, RLIM_INFINITY}), EPERM);
    hold();
}

static void bomb(void)
{
    pid_t first = getpid();
    for (bool has_told = false;;) {
        if (fork() < 0 && !has_told && getpid() == first) {
            CHECK_EQUAL(errno, EAGAIN);
            has_told = true;
            report();
        }
    }
}

static void kill_own(void)
{
    CHECK(kill(-1, SIGKILL) == 0);
}

TEST(a_fork_bomb_stops_at_the_limit_and_root_can_end_it)
{
    pid_t first = offend(ALICE, bomb);
    check_system_well();
    CHECK(exits_with(spawn_as(ALICE, kill_own), 0) && dies_of(first, SIGKILL));
}

TEST(root_has_a_thousand_processes_and_files_beside_a_user_at_the_limit)
{
    pid_t offender = offend(ALICE, fork_to_the_limit);
    for (int count = 0; count < ROOTS_SHARE; count++) {
        spawn(idle);
    }
    for (int count = 0; count < ROOTS_SHARE; count++) {
        CHECK(open("/etc/passwd", O_RDONLY) >= 0);
    }
    check_system_well();
    CHECK(is_alive(offender));
}

static int open_all(void)
{
    int count = 0;
    while (open("/dev/null", O_RDONLY) >= 0) {
        count++;
    }
    return count;
}

/* Three processes of one user: each drops what it inherited, and opens what it can. */
static void open_to_the_quota(void)
{
    const int lowest = rendezvous[1] + 1;
    const pid_t first = getpid();
    int total = 0;
    for (int generation = 0; generation < 2; generation++) {
        total += open_all();
        CHECK(errno == EMFILE && fcntl(DESCRIPTORS - 1, F_GETFD) == 0);
        if (fork() != 0) {
            idle();
        }
        for (int number = lowest; number < DESCRIPTORS; number++) {
            close(number);
        }
    }
    CHECK_EQUAL(total + open_all(), FILES_A_USER);
    CHECK_EQUAL(errno, ENFILE);
    CHECK_FAILS(pipe((int[2]){0}), ENFILE);
    CHECK_FAILS(open("/tmp/never", O_CREAT | O_WRONLY, S_IRWXU), ENFILE);
    CHECK_FAILS(access("/tmp/never", F_OK), ENOENT);
    CHECK(kill(first, SIGSTOP) == 0); /* in place of its report */
    idle();
}

static void open_nothing(void)
{
    CHECK_FAILS(open("/dev/null", O_RDONLY), ENFILE);
}

static void open_one(void)
{
    CHECK(open("/dev/null", O_RDONLY) >= 0);
}

TEST(open_files_have_a_quota_for_each_user_and_for_all)
{
    offend(ALICE, open_to_the_quota);
    offend(BOB, open_to_the_quota);
    CHECK(exits_with(spawn_as(CAROL, open_nothing), 0));
    check_system_well();
    CHECK(exits_with(spawn_as(ALICE, kill_own), 0) && exits_with(spawn_as(CAROL, open_one), 0));
}

static void copy_a_large_table(void)
{
    static struct pollfd polls[DESCRIPTORS];
    CHECK(dup2(STDIN_FILENO, DESCRIPTORS - 1) >= 0);
    CHECK_EQUAL(fork_all(idle), (SLOTS_A_USER / DESCRIPTORS) - 1);
    CHECK_EQUAL(errno, ENOMEM);
    CHECK_FAILS(poll(polls, DESCRIPTORS, 0), ENOMEM);
    hold();
}

static void fill_pipes(void)
{
    int count = 0;
    for (int ends[2]; pipe(ends) == 0 && write(ends[1], "", 1) == 1;) {
        count++;
    }
    CHECK(count == PIPES_A_USER && errno == ENOMEM);
    hold();
}

static void take_locks(void)
{
    int file = open("/etc/passwd", O_RDONLY);
    struct flock lock = {.l_type = F_RDLCK, .l_len = 1};
    while (fcntl(file, F_SETLK, &lock) == 0) {
        lock.l_start += 2;
    }
    CHECK(lock.l_start / 2 == LOCKS_A_USER && errno == ENOLCK);
    hold();
}

TEST(tables_pipes_and_locks_have_a_quota_for_each_user)
{
    for (uid_t user = ALICE; user <= BOB; user++) {
        offend(user, take_locks);
        offend(user, fill_pipes);
    }
    offend(CAROL, copy_a_large_table);
    CHECK(fcntl(open("/etc/passwd", O_RDONLY), F_SETLK, &(struct flock){.l_type = F_RDLCK}) == 0);
    check_system_well();
}

static void fill_tmp(void)
{
    static char bytes[MIB];
    char name[NAME_MAX];
    int file = open("/tmp/full/big", O_WRONLY | O_CREAT, S_IRWXU);
    while (write(file, bytes, sizeof bytes) > 0) {
    }
    CHECK_EQUAL(errno, ENOSPC);
    int count = 0;
    do {
        snprintf(name, sizeof name, "/tmp/full/%d", count++);
    } while (mkfifo(name, S_IRWXU) == 0);
    CHECK_EQUAL(errno, ENOSPC);
}

TEST(a_user_cannot_fill_roots_part_of_a_file_system)
{
    struct statvfs disk;
    CHECK(mkdir("/tmp/full", 0) == 0 && chmod("/tmp/full", ACCESSPERMS) == 0);
    CHECK(exits_with(spawn_as(ALICE, fill_tmp), 0));
    check_system_well();
    CHECK_EQUAL(system("rm -r /tmp/full"), 0);
    CHECK(statvfs("/", &disk) == 0 && disk.f_bavail < disk.f_bfree);
}

static void spin(void)
{
    for (;;) {
    }
}

static void start_spinning(int signal)
{
    (void)signal;
    spin();
}

static int64_t reap_all_ns(void)
{
    struct rusage usage;
    CHECK(exits_with(spawn_as(ALICE, kill_own), 0));
    while (wait(NULL) > 0) {
    }
    CHECK(getrusage(RUSAGE_CHILDREN, &usage) == 0);
    struct timeval total;
    timeradd(&usage.ru_utime, &usage.ru_stime, &total);
    return (total.tv_sec * 1000000000L) + (total.tv_usec * 1000L);
}

/* With a turn each, they would have a hundred times what root has. */
TEST(busy_loops_share_the_cpu_evenly_with_root)
{
    handle(SIGUSR1, start_spinning, 0);
    for (int count = 0; count < SPINNERS; count++) {
        offend(ALICE, hold);
    }
    handle(SIGUSR1, SIG_IGN, 0);
    CHECK(kill(0, SIGUSR1) == 0);
    for (int64_t end = now_ns(CLOCK_PROCESS_CPUTIME_ID) + SPIN_NS;
         now_ns(CLOCK_PROCESS_CPUTIME_ID) < end;) {
        for (volatile int count = 0; count < 100000; count++) {
        }
    }
    int64_t theirs_ns = reap_all_ns();
    CHECK(theirs_ns > SPIN_NS / 5 && theirs_ns < SPIN_NS * 10);
}

static void flood(void)
{
    static struct pm_listing listings[PROCESSES_A_USER];
    static struct rm_move log[RM_LOG_RECORDS];
    for (struct stat status;;) {
        ipc_call(
            ENDPOINT_PM,
            &(struct message){.type = PM_LIST, .buffers = {buffer_out(listings, sizeof listings)}});
        ipc_call(ENDPOINT_RM,
                 &(struct message){.type = RM_LOG, .buffers = {buffer_out(log, sizeof log)}});
        stat("/usr/bin/../../etc/absent", &status);
    }
}

static void start_floods(void)
{
    block(SIGRTMIN);
    int count = 0;
    while (sigqueue(getpid(), SIGRTMIN, (union sigval){0}) == 0) {
        count++;
    }
    CHECK(count == QUEUED_SIGNALS && errno == EAGAIN);
    for (count = 0; count < SPINNERS; count++) {
        spawn(count % 2 ? flood : spin);
    }
    hold();
}

TEST(a_flood_of_messages_starves_nobody)
{
    offend(ALICE, start_floods);
    check_system_well();
}

/* An ignored signal costs its process nothing, so all of the work is pm's, which outranks rm. */
static void tick_for_ever(void)
{
    const struct itimerval timer = {.it_value.tv_sec = 1, .it_interval.tv_usec = 1};
    handle(SIGALRM, SIG_IGN, 0);
    CHECK(setitimer(ITIMER_REAL, &timer, NULL) == 0);
    idle();
}

static void start_timers(void)
{
    CHECK_EQUAL(fork_all(tick_for_ever), PROCESSES_A_USER - 1);
    sleep(1);
    hold();
}

TEST(nor_does_a_flood_of_timers)
{
    offend(ALICE, start_timers);
    check_system_well();
}
