/* Signal-driven I/O, and the ioctls that stand for fcntl's flags. */
#include "local.h"

static struct pair shared;

static void own(int descriptor, pid_t owner)
{
    CHECK_EQUAL(ioctl(descriptor, FIOASYNC, &(int){1}), 0);
    CHECK_EQUAL(fcntl(descriptor, F_SETOWN, owner), 0);
}

static void await_signal(void)
{
    sigset_t set = block(SIGIO);
    siginfo_t info;
    CHECK_EQUAL(sigwaitinfo(&set, &info), SIGIO);
    CHECK_EQUAL(info.si_code, SI_KERNEL);
}

static void check_arrivals(int writer, int reader)
{
    block(SIGIO);
    own(reader, getpid());
    for (int round = 0; round < 3; round++) {
        say(writer, "news");
        await_signal();
        hear_only(reader, "news");
    }
    close(writer);
    await_signal();
}

TEST(a_local_socket_signals_each_arrival_and_its_end)
{
    struct pair pair = local_pair(SOCK_STREAM);
    check_arrivals(pair.client, pair.server);
    int listener = listener_at(SOCK_STREAM, "door", 1);
    own(listener, getpid());
    client_of(SOCK_STREAM, "door");
    await_signal();
}

TEST(a_pipe_signals_each_arrival_and_its_end)
{
    block(SIGIO);
    post();
    own(rendezvous[0], getpid());
    post();
    await_signal();
    await();
    await();
    check_arrivals(rendezvous[1], rendezvous[0]);
}

TEST(a_network_socket_signals_each_arrival_and_its_end)
{
    struct pair pair = new_pair();
    check_arrivals(pair.client, pair.server);
}

TEST(a_terminal_signals_each_line)
{
    int master = posix_openpt(O_RDWR | O_NOCTTY);
    CHECK(master >= 0 && grantpt(master) == 0 && unlockpt(master) == 0);
    int terminal = open(ptsname(master), O_RDWR | O_NOCTTY);
    block(SIGIO);
    own(terminal, getpid());
    for (int round = 0; round < 3; round++) {
        say(master, "line\n");
        await_signal();
        hear_only(terminal, "line\n");
    }
}

TEST(a_writer_that_found_no_room_is_told_of_some)
{
    block(SIGIO);
    struct pair pair = local_pair(SOCK_STREAM);
    own(pair.client, getpid());
    size_t size = saturate(pair.client);
    CHECK(!is_pending(SIGIO));
    expect_pattern(pair.server, size);
    await_signal();
}

TEST(no_signal_comes_without_the_flag_and_an_owner)
{
    struct pair pair = local_pair(SOCK_DGRAM);
    block(SIGIO);
    CHECK_EQUAL(fcntl(pair.server, F_GETOWN), 0);
    CHECK_EQUAL(fcntl(pair.server, F_SETFL, O_ASYNC), 0);
    CHECK_EQUAL(fcntl(pair.server, F_GETFL), O_RDWR | O_ASYNC);
    say(pair.client, "no owner");
    CHECK_FAILS(fcntl(pair.server, F_SETOWN, INT32_MAX), ESRCH);
    CHECK(fcntl(pair.server, F_SETOWN, getpid()) == 0 && fcntl(pair.server, F_SETFL, 0) == 0);
    CHECK_EQUAL(fcntl(pair.server, F_GETOWN), getpid());
    say(pair.client, "no flag");
    CHECK(!is_pending(SIGIO));
    CHECK_FAILS(ioctl(open("plain", O_RDWR | O_CREAT, 0600), FIOASYNC, &(int){1}), ENOTTY);
}

TEST(a_group_may_be_the_owner)
{
    struct pair pair = local_pair(SOCK_STREAM);
    pid_t member = spawn(idle);
    block(SIGIO);
    own(pair.server, -getpgrp());
    CHECK_EQUAL(fcntl(pair.server, F_GETOWN), -getpgrp());
    say(pair.client, "news");
    await_signal();
    CHECK(dies_of(member, SIGIO));
}

static void choose_the_parent_as_alice(void)
{
    CHECK_EQUAL(setuid(ALICE), 0);
    own(shared.server, getppid());
}

TEST(the_signal_has_the_rights_of_whoever_chose_the_owner)
{
    shared = local_pair(SOCK_STREAM);
    block(SIGIO);
    CHECK(exits_with(spawn(choose_the_parent_as_alice), 0));
    say(shared.client, "not for root");
    CHECK(!is_pending(SIGIO));
    CHECK_EQUAL(setuid(ALICE), 0);
    say(shared.client, "for Alice");
    await_signal();
}

TEST(ioctl_sets_and_clears_close_on_exec)
{
    CHECK_EQUAL(ioctl(rendezvous[0], FIOCLEX), 0);
    CHECK_EQUAL(fcntl(rendezvous[0], F_GETFD), FD_CLOEXEC);
    CHECK_EQUAL(ioctl(rendezvous[0], FIONCLEX), 0);
    CHECK_EQUAL(fcntl(rendezvous[0], F_GETFD), 0);
    CHECK_FAILS(ioctl(99, FIOCLEX), EBADF);
}
