/* User and group IDs, what they allow, and resource limits. */
#include "support.h"

#include <grp.h>
#include <sys/reboot.h>

static bool users_are(uid_t real, uid_t effective, uid_t saved)
{
    uid_t ids[3];
    return getresuid(&ids[0], &ids[1], &ids[2]) == 0 && ids[0] == real && ids[1] == effective &&
           ids[2] == saved && getuid() == real && geteuid() == effective;
}

TEST(setuid_by_root_is_for_good)
{
    CHECK_FAILS(setuid((uid_t)-1), EINVAL);
    CHECK(setgid(BOB) == 0 && setuid(ALICE) == 0 && users_are(ALICE, ALICE, ALICE));
    CHECK(getgid() == BOB && getegid() == BOB);
    CHECK_FAILS(setuid(0), EPERM);
    CHECK_FAILS(seteuid(0), EPERM);
    CHECK_FAILS(setreuid(0, (uid_t)-1), EPERM);
    CHECK_FAILS(setresuid((uid_t)-1, (uid_t)-1, 0), EPERM);
    CHECK_FAILS(setgid(0), EPERM);
    CHECK_FAILS(setgroups(0, NULL), EPERM);
}

TEST(the_saved_id_brings_privilege_back)
{
    CHECK(seteuid(ALICE) == 0 && users_are(0, ALICE, 0));
    CHECK_FAILS(open("/made-by-alice", O_CREAT | O_WRONLY, 0600), EACCES);
    CHECK_FAILS(seteuid(BOB), EPERM);
    CHECK(seteuid(0) == 0 && users_are(0, 0, 0));
}

TEST(setreuid_swaps_and_moves_the_saved_id)
{
    CHECK(setreuid(ALICE, BOB) == 0 && users_are(ALICE, BOB, BOB));
    CHECK(setreuid(BOB, ALICE) == 0 && users_are(BOB, ALICE, ALICE));
    CHECK(setreuid((uid_t)-1, BOB) == 0 && users_are(BOB, BOB, ALICE));
}

TEST(supplementary_groups_open_files)
{
    const char *path = "file";
    int file = creat(path, 0);
    CHECK(fchown(file, 0, 70000) == 0 && fchmod(file, 0040) == 0);
    gid_t found[2] = {0};
    CHECK(setgroups(2, (gid_t[]){5, 70000}) == 0 && getgroups(0, NULL) == 2);
    CHECK_FAILS(getgroups(1, found), EINVAL);
    CHECK(getgroups(2, found) == 2 && found[0] == 5 && found[1] == 70000);
    CHECK(seteuid(ALICE) == 0 && open(path, O_RDONLY) >= 0);
    CHECK(seteuid(0) == 0 && setgroups(0, NULL) == 0 && seteuid(ALICE) == 0);
    CHECK_FAILS(open(path, O_RDONLY), EACCES);
}

TEST(signals_need_permission)
{
    pid_t roots = spawn(idle);
    CHECK(setpgid(roots, 0) == 0 && setresuid(ALICE, ALICE, 0) == 0);
    CHECK_FAILS(kill(roots, SIGKILL), EPERM);
    CHECK_FAILS(kill(roots, 0), EPERM);
    CHECK_FAILS(killpg(roots, SIGKILL), EPERM);
    CHECK(kill(roots, SIGCONT) == 0);
    pid_t own = spawn(idle);
    CHECK(kill(own, SIGTERM) == 0 && dies_of(own, SIGTERM));
    CHECK(seteuid(0) == 0 && kill(roots, SIGKILL) == 0);
}

TEST(limits_only_tighten_without_root)
{
    struct rlimit limit;
    CHECK_FAILS(getrlimit(-1, &limit), EINVAL);
    CHECK_FAILS(setrlimit(RLIMIT_CPU, &(struct rlimit){20, 10}), EINVAL);
    CHECK(setrlimit(RLIMIT_CPU, &(struct rlimit){100, 200}) == 0 && setuid(ALICE) == 0);
    CHECK_FAILS(setrlimit(RLIMIT_CPU, &(struct rlimit){100, 300}), EPERM);
    CHECK(getrlimit(RLIMIT_CPU, &limit) == 0 && limit.rlim_cur == 100 && limit.rlim_max == 200);
}

TEST(the_process_limit_stops_fork)
{
    CHECK(setrlimit(RLIMIT_NPROC, &(struct rlimit){2, 2}) == 0 && setuid(54321) == 0);
    spawn(idle);
    CHECK_FAILS(fork(), EAGAIN);
}

TEST(the_descriptor_limit_holds)
{
    CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){20, 20}) == 0);
    CHECK(dup2(STDOUT_FILENO, 19) == 19);
    CHECK_FAILS(dup2(STDOUT_FILENO, 20), EBADF);
}

static void spin_for_a_second(void)
{
    CHECK(setrlimit(RLIMIT_CPU, &(struct rlimit){1, 5}) == 0);
    for (;;) {
    }
}

TEST(the_cpu_limit_holds_and_usage_adds_up)
{
    struct rusage usage;
    CHECK(dies_of(spawn(spin_for_a_second), SIGXCPU) && getrusage(RUSAGE_CHILDREN, &usage) == 0);
    struct timeval total;
    timeradd(&usage.ru_utime, &usage.ru_stime, &total);
    CHECK((total.tv_sec > 0 || total.tv_usec > 900000) && usage.ru_maxrss > 0);
}

#ifdef __riffle__
TEST(only_root_turns_the_machine_off)
{
    CHECK(setuid(ALICE) == 0);
    CHECK_FAILS(reboot(RB_POWER_OFF), EPERM);
}
#endif
