/* Process groups, sessions and job control. */
#include "support.h"

static void start_a_session(void)
{
    CHECK(setsid() == getpid() && getsid(0) == getpid() && getpgrp() == getpid());
    CHECK_FAILS(setpgid(0, getppid()), EPERM);
    post();
    idle();
}

TEST(sessions_confine_groups)
{
    CHECK_FAILS(setsid(), EPERM);
    pid_t leader = spawn(start_a_session);
    await();
    CHECK(getsid(leader) == leader);
    CHECK_FAILS(setpgid(leader, getpid()), EPERM);
    CHECK_FAILS(setpgid(0, leader), EPERM);
    CHECK(kill(-leader, SIGKILL) == 0 && dies_of(leader, SIGKILL));
}

TEST(setpgid_refuses_what_it_should)
{
    CHECK_FAILS(setpgid(0, -1), EINVAL);
    CHECK_FAILS(setpgid(getppid(), 0), ESRCH);
    pid_t child = spawn(idle);
    CHECK_FAILS(setpgid(0, child), EPERM);
    int closed_by_exec[2];
    CHECK(pipe2(closed_by_exec, O_CLOEXEC) == 0);
    child = fork();
    if (child == 0) {
        execl("/bin/sleep", "sleep", "1000", NULL);
        abort();
    }
    char byte;
    close(closed_by_exec[1]);
    CHECK(read(closed_by_exec[0], &byte, 1) == 0);
    CHECK_FAILS(setpgid(child, 0), EACCES);
}

TEST(a_signal_to_a_group_reaches_its_members_alone)
{
    pid_t first = spawn(idle);
    pid_t second = spawn(idle);
    pid_t outsider = spawn(await);
    CHECK(setpgid(first, 0) == 0 && setpgid(second, first) == 0);
    CHECK(killpg(first, SIGTERM) == 0);
    CHECK(dies_of(first, SIGTERM) && dies_of(second, SIGTERM));
    CHECK_FAILS(killpg(first, 0), ESRCH);
    post();
    CHECK(exits_with(outsider, 0));
}

TEST(stops_and_continues_are_reported_once)
{
    pid_t child = spawn(idle);
    int status = 0;
    CHECK(kill(child, SIGTSTP) == 0 && stops_with(child, SIGTSTP));
    CHECK(waitpid(child, NULL, WUNTRACED | WNOHANG) == 0);
    CHECK(kill(child, SIGCONT) == 0);
    CHECK(waitpid(child, &status, WCONTINUED) == child && WIFCONTINUED(status));
    CHECK(waitpid(child, NULL, WCONTINUED | WNOHANG) == 0);
}

TEST(only_sigkill_ends_a_stopped_process)
{
    pid_t child = spawn(idle);
    CHECK(kill(child, SIGSTOP) == 0 && stops_with(child, SIGSTOP));
    CHECK(kill(child, SIGTERM) == 0 && waitpid(child, NULL, WNOHANG) == 0);
    CHECK(kill(child, SIGCONT) == 0 && dies_of(child, SIGTERM));
    child = spawn(idle);
    CHECK(kill(child, SIGSTOP) == 0 && stops_with(child, SIGSTOP));
    CHECK(kill(child, SIGKILL) == 0 && dies_of(child, SIGKILL));
}

TEST(a_stopped_reader_takes_no_input_and_reads_on_later)
{
    pid_t child = spawn(await);
    usleep(20000);
    CHECK(kill(child, SIGSTOP) == 0 && stops_with(child, SIGSTOP));
    post();
    await();
    CHECK(kill(child, SIGCONT) == 0);
    post();
    CHECK(exits_with(child, 0));
}

static void sleep_undisturbed(void)
{
    CHECK(nanosleep(&(struct timespec){.tv_nsec = 100000000}, NULL) == 0);
    await();
}

TEST(a_stop_does_not_interrupt_a_sleep)
{
    pid_t child = spawn(sleep_undisturbed);
    usleep(20000);
    CHECK(kill(child, SIGSTOP) == 0 && stops_with(child, SIGSTOP));
    post();
    CHECK(kill(child, SIGCONT) == 0 && exits_with(child, 0));
}

TEST(nocldstop_silences_stops)
{
    handle(SIGCHLD, count_call, SA_NOCLDSTOP);
    pid_t child = spawn(idle);
    CHECK(kill(child, SIGSTOP) == 0 && stops_with(child, SIGSTOP) && calls == 0);
}

TEST(stop_and_continue_signals_cancel_each_other)
{
    block(SIGTSTP);
    block(SIGCONT);
    raise(SIGTSTP);
    raise(SIGCONT);
    CHECK(!is_pending(SIGTSTP) && is_pending(SIGCONT));
    raise(SIGTSTP);
    CHECK(is_pending(SIGTSTP) && !is_pending(SIGCONT));
}

static void try_to_stop_an_orphan(void)
{
    CHECK(setsid() > 0 && raise(SIGTSTP) == 0);
}

TEST(an_orphaned_group_ignores_terminal_stops)
{
    CHECK(exits_with(spawn(try_to_stop_an_orphan), 0));
}

static void stop_until_hung_up(void)
{
    handle(SIGHUP, count_call, 0);
    CHECK(setpgid(0, 0) == 0 && raise(SIGSTOP) == 0 && calls == 1);
    post();
}

static void abandon_a_stopped_job(void)
{
    CHECK(setsid() > 0 && stops_with(spawn(stop_until_hung_up), SIGSTOP));
}

TEST(a_stopped_job_that_loses_its_shell_is_hung_up)
{
    CHECK(exits_with(spawn(abandon_a_stopped_job), 0));
    await();
}
