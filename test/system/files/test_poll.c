/* poll and select. */
#include "files.h"

#include <netinet/in.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <time.h>

static long long milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (now.tv_sec * 1000LL) + (now.tv_nsec / 1000000);
}

TEST(poll_reports_each_state)
{
    int ends[2];
    CHECK_EQUAL(pipe(ends), 0);
    CHECK_EQUAL(events_now(ends[0]), 0);
    CHECK_EQUAL(events_now(ends[1]), POLLOUT);
    fill_pipe(ends[1]);
    CHECK_EQUAL(events_now(ends[0]), POLLIN);
    CHECK_EQUAL(events_now(ends[1]), 0);
    close(ends[0]);
    CHECK_EQUAL(events_now(ends[1]), POLLERR);
    CHECK_EQUAL(events_now(ends[0]), POLLNVAL);
    CHECK_EQUAL(events_now(-1), 0);
    CHECK_EQUAL(events_now(must_open("file", O_RDONLY | O_CREAT)), POLLIN | POLLOUT);
    CHECK_EQUAL(pipe(ends), 0);
    close(ends[1]);
    CHECK_EQUAL(events_now(ends[0]), POLLHUP);
}

TEST(poll_wakes_for_one_of_many)
{
    enum {
        PIPES = 100,
        CHOSEN = 77
    };
    struct pollfd entries[PIPES];
    int writers[PIPES];
    for (int i = 0; i < PIPES; i++) {
        int ends[2];
        CHECK_EQUAL(pipe(ends), 0);
        entries[i] = (struct pollfd){.fd = ends[0], .events = POLLIN, .revents = -1};
        writers[i] = ends[1];
    }
    entries[0].fd = entries[CHOSEN].fd;
    pid_t child = 0;
    IN_BACKGROUND (child) {
        let_others_run();
        put(writers[CHOSEN], "x");
    }
    CHECK_EQUAL(poll(entries, PIPES, INT_MAX), 2);
    for (int i = 0; i < PIPES; i++) {
        CHECK_EQUAL(entries[i].revents, i == 0 || i == CHOSEN ? POLLIN : 0);
    }
    finish(child);
}

TEST(no_time_out_comes_early_or_is_forgotten)
{
    const int timeouts[] = {90, 30, 60};
    pid_t children[3];
    for (int i = 0; i < 3; i++) {
        IN_BACKGROUND (children[i]) {
            long long start = milliseconds();
            CHECK_EQUAL(poll(NULL, 0, timeouts[i]), 0);
            CHECK(milliseconds() - start >= timeouts[i]);
        }
    }
    for (int i = 0; i < 3; i++) {
        finish(children[i]);
    }
}

TEST(poll_never_restarts)
{
    interrupt_often(SA_RESTART);
    CHECK_FAILS(poll(NULL, 0, -1), EINTR);
}

TEST(select_keeps_only_the_ready_descriptors)
{
    int quiet[2];
    int ended[2];
    CHECK_EQUAL(pipe(quiet) | pipe(ended), 0);
    close(ended[1]);
    fd_set readable;
    fd_set writable;
    FD_ZERO(&readable);
    FD_ZERO(&writable);
    FD_SET(quiet[0], &readable);
    FD_SET(ended[0], &readable);
    FD_SET(quiet[1], &writable);
    CHECK_EQUAL(select(FD_SETSIZE, &readable, &writable, NULL, NULL), 2);
    CHECK(!FD_ISSET(quiet[0], &readable));
    CHECK(FD_ISSET(ended[0], &readable) && FD_ISSET(quiet[1], &writable));
    /* A hang-up is no exceptional condition. */
    struct timeval timeout = {.tv_usec = 10000};
    CHECK_EQUAL(select(FD_SETSIZE, NULL, NULL, &readable, &timeout), 0);
    CHECK(!FD_ISSET(ended[0], &readable) && timeout.tv_usec == 0);
    FD_SET(ended[1], &readable);
    CHECK_FAILS(select(ended[1] + 1, &readable, NULL, NULL, NULL), EBADF);
    CHECK_FAILS(select(-1, NULL, NULL, NULL, NULL), EINVAL);
}

TEST(pselect_unblocks_a_signal_only_while_it_waits)
{
    sigset_t blocked;
    sigset_t none;
    sigemptyset(&none);
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGUSR1);
    catch_signal(SIGUSR1, SA_RESTART);
    sigprocmask(SIG_BLOCK, &blocked, NULL);
    raise(SIGUSR1);
    CHECK_FAILS(pselect(0, NULL, NULL, NULL, NULL, &none), EINTR);
    CHECK_EQUAL(signals_seen, 1);
    raise(SIGUSR1);
    CHECK_EQUAL(ppoll(NULL, 0, &(struct timespec){.tv_nsec = 1000}, NULL), 0);
    CHECK_EQUAL(signals_seen, 1);
    CHECK_FAILS(ppoll(NULL, 0, &(struct timespec){.tv_nsec = -1}, NULL), EINVAL);
}

/* A deadline that was filed behind a distant one would outlast the test. */
TEST(near_deadlines_pass_among_distant_ones)
{
    enum {
        DISTANT_MS = 3600000,
        CHILDREN = 24
    };
    pid_t children[CHILDREN];
    for (int i = 0; i < CHILDREN; i++) {
        int timeout_ms = (i % 3 == 0 ? DISTANT_MS : 50) + ((i * 7 % CHILDREN) * 10);
        IN_BACKGROUND (children[i]) {
            CHECK_EQUAL(poll(NULL, 0, timeout_ms), 0);
            CHECK_EQUAL(usleep(timeout_ms * 1000), 0);
        }
    }
    for (int i = 0; i < CHILDREN; i++) {
        if (i % 3 != 0) {
            finish(children[i]);
        }
    }
    for (int i = 0; i < CHILDREN; i += 3) {
        kill(children[i], SIGKILL);
        CHECK_EQUAL(wait_status(children[i]), SIGKILL);
    }
}

static int datagram_socket(struct sockaddr_in *address)
{
    int number = socket(AF_INET, SOCK_DGRAM, 0);
    socklen_t size = sizeof *address;
    *address = (struct sockaddr_in){.sin_family = AF_INET};
    address->sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    CHECK_EQUAL(bind(number, (struct sockaddr *)address, size), 0);
    CHECK_EQUAL(getsockname(number, (struct sockaddr *)address, &size), 0);
    return number;
}

TEST(a_poll_on_many_sockets_sleeps_through_the_news_of_others)
{
    enum {
        SOCKETS = 100,
        CHOSEN = 77
    };
    struct pollfd entries[SOCKETS];
    struct sockaddr_in addresses[SOCKETS];
    struct sockaddr_in own;
    for (int i = 0; i < SOCKETS; i++) {
        entries[i] = (struct pollfd){.fd = datagram_socket(&addresses[i]), .events = POLLIN};
    }
    pid_t child = 0;
    IN_BACKGROUND (child) {
        CHECK_EQUAL(poll(entries, SOCKETS, -1), 1);
        CHECK_EQUAL(entries[CHOSEN].revents, POLLIN);
    }
    let_others_run();
    int other = datagram_socket(&own);
    CHECK_EQUAL(events_now(other), POLLOUT);
    CHECK_EQUAL(sendto(other, "a", 1, 0, (struct sockaddr *)&own, sizeof own), 1);
    let_others_run();
    CHECK_EQUAL(sendto(other, "b", 1, 0, (struct sockaddr *)&addresses[CHOSEN], sizeof own), 1);
    finish(child);
}
