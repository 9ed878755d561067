/* fork, exit and the wait calls. */
#include "probe.h"

#define MANY 200

static volatile int shared_until_written = 1;

static void write_own_copy(void)
{
    CHECK(shared_until_written == 1);
    shared_until_written = 3;
}

TEST(fork_copies_memory)
{
    pid_t child = spawn(write_own_copy);
    shared_until_written = 2;
    CHECK(exits_with(child, 0) && shared_until_written == 2);
}

TEST(fork_gives_new_ids)
{
    pid_t parent = getpid();
    pid_t child = fork();
    if (child == 0) {
        CHECK(getppid() == parent && getpgrp() == parent && getpid() != parent);
        _exit(getpid());
    }
    CHECK(exits_with(child, child & 0xff));
}

static void check_inheritance(void)
{
    CHECK(is_blocked(SIGUSR1) && !is_pending(SIGUSR1) && alarm(0) == 0);
    raise(SIGUSR2);
    CHECK(calls == 1);
}

TEST(fork_keeps_handlers_but_not_pending_signals_or_alarms)
{
    block(SIGUSR1);
    raise(SIGUSR1);
    handle(SIGUSR2, count_call, 0);
    alarm(100);
    CHECK(exits_with(spawn(check_inheritance), 0) && is_pending(SIGUSR1));
}

TEST(wait_refuses_what_it_should)
{
    CHECK_FAILS(wait(NULL), ECHILD);
    pid_t child = spawn(await);
    CHECK_FAILS(waitpid(getppid(), NULL, 0), ECHILD);
    CHECK_FAILS(waitpid(child, NULL, 0x4000), EINVAL);
    CHECK(waitpid(child, NULL, WNOHANG) == 0);
    post();
    CHECK(exits_with(child, 0));
    CHECK_FAILS(waitpid(child, NULL, 0), ECHILD);
    CHECK_FAILS(kill(child, 0), ESRCH);
}

TEST(wait_selects_by_group)
{
    pid_t stranger = spawn(await);
    pid_t member = spawn(succeed);
    CHECK(setpgid(stranger, 0) == 0);
    post();
    CHECK(waitpid(0, NULL, 0) == member);
    CHECK_FAILS(waitpid(0, NULL, 0), ECHILD);
    CHECK(waitpid(-stranger, NULL, 0) == stranger);
}

TEST(waitid_can_leave_the_zombie)
{
    pid_t child = spawn(abort);
    siginfo_t info;
    CHECK_FAILS(waitid(P_ALL, 0, &info, 0), EINVAL);
    CHECK(waitid(P_PID, child, &info, WEXITED | WNOWAIT) == 0);
    CHECK(info.si_pid == child && info.si_signo == SIGCHLD && info.si_status == SIGABRT);
    CHECK(kill(child, SIGKILL) == 0 && dies_of(child, SIGABRT));
}

TEST(many_children_are_each_reported_once)
{
    pid_t children[MANY];
    for (int index = 0; index < MANY; index++) {
        children[index] = spawn(idle);
    }
    for (int index = 0; index < MANY; index++) {
        CHECK(kill(children[index], index % 2 ? SIGTERM : SIGKILL) == 0);
    }
    for (int index = 0; index < MANY; index++) {
        CHECK(dies_of(children[index], index % 2 ? SIGTERM : SIGKILL));
    }
    CHECK_FAILS(wait(NULL), ECHILD);
}

static void post_once_adopted(void)
{
    while (getppid() != 1) {
        usleep(1000);
    }
    post();
}

static void leave_an_orphan(void)
{
    spawn(post_once_adopted);
}

TEST(init_adopts_orphans)
{
    CHECK(exits_with(spawn(leave_an_orphan), 0));
    await();
}

TEST(ignoring_sigchld_leaves_no_zombie)
{
    handle(SIGCHLD, SIG_IGN, 0);
    spawn(succeed);
    CHECK_FAILS(wait(NULL), ECHILD);
}

TEST(nocldwait_leaves_no_zombie)
{
    handle(SIGCHLD, count_call, SA_NOCLDWAIT | SA_RESTART);
    spawn(succeed);
    CHECK_FAILS(wait(NULL), ECHILD);
    CHECK(calls == 1);
}

TEST(sigchld_describes_the_child)
{
    sigset_t set = block(SIGCHLD);
    pid_t child = fork();
    if (child == 0) {
        _exit(7);
    }
    siginfo_t info;
    CHECK(sigwaitinfo(&set, &info) == SIGCHLD);
    CHECK(info.si_pid == child && info.si_code == CLD_EXITED && info.si_status == 7);
}

TEST(sigchld_does_not_interrupt_the_wait_for_that_child)
{
    handle(SIGCHLD, count_call, 0);
    CHECK(exits_with(spawn(succeed), 0) && calls == 1);
}

TEST(a_handler_interrupts_wait)
{
    spawn(idle);
    handle(SIGALRM, count_call, 0);
    start_ticks();
    CHECK_FAILS(wait(NULL), EINTR);
}

#ifdef __riffle__
#include <riffle/kernel.h>

#define LEAK_ROUNDS 300

static void exec_and_exit(void)
{
    execl(self, self, PROBE, "exit", "0", NULL);
    abort();
}

static int64_t free_frames(void)
{
    struct system_info info;
    CHECK(kernel_system_info(&info) == 0);
    return (int64_t)info.free_frames;
}

/* Servers' heaps and moves take frames meanwhile, so this finds a leak of a page a round, or more.
 */
TEST(fork_and_exec_give_their_memory_back)
{
    int64_t least_lost = INT64_MAX;
    for (int attempt = 0; attempt < 3; attempt++) {
        int64_t before = free_frames();
        for (int round = 0; round < LEAK_ROUNDS / 3; round++) {
            CHECK(exits_with(spawn(exec_and_exit), 0));
        }
        int64_t lost = before - free_frames();
        least_lost = lost < least_lost ? lost : least_lost;
    }
    CHECK(least_lost < LEAK_ROUNDS / 3);
}

TEST(init_gets_only_the_signals_that_it_handles)
{
    CHECK(kill(1, SIGKILL) == 0 && kill(1, SIGSTOP) == 0 && kill(1, SIGQUIT) == 0);
    CHECK(getsid(1) == 1);
}
#endif
