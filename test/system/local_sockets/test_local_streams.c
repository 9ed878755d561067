/* Local stream sockets: connecting, waiting, ending, and their options. */
#include "local.h"

#include <netinet/tcp.h>

#define BOTH_WAYS  (POLLIN | POLLOUT)
#define LONG_BYTES 1500000

static struct pair shared;

TEST(only_known_kinds_can_be_made)
{
    int ends[2];
    CHECK_FAILS(socket(AF_UNIX, SOCK_RDM, 0), ESOCKTNOSUPPORT);
    CHECK_FAILS(socket(AF_UNIX, SOCK_STREAM, IPPROTO_TCP), EPROTONOSUPPORT);
    CHECK_FAILS(socket(AF_UNIX, 99, 0), EINVAL);
    CHECK_FAILS(socketpair(AF_INET, SOCK_STREAM, 0, ends), EOPNOTSUPP);
    CHECK_EQUAL(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, ends), 0);
    CHECK_EQUAL(fcntl(ends[1], F_GETFD), FD_CLOEXEC);
    CHECK_FAILS(read(ends[1], &(char){0}, 1), EAGAIN);
    struct stat status;
    CHECK(fstat(ends[0], &status) == 0 && status.st_mode == (S_IFSOCK | 0777));
    CHECK_FAILS(lseek(ends[0], 0, SEEK_SET), ESPIPE);
    CHECK_EQUAL(sockatmark(ends[0]), 0);
    CHECK_FAILS(sockatmark(rendezvous[0]), ENOTTY);
}

TEST(writes_are_joined_and_can_be_peeked_at)
{
    struct pair pair = local_pair(SOCK_STREAM);
    char text[16] = "";
    say(pair.client, "one ");
    CHECK_EQUAL(write(pair.client, "", 0), 0);
    say(pair.client, "two");
    hear(pair.server, "o");
    CHECK_EQUAL(bytes_waiting(pair.server), 6);
    CHECK_EQUAL(recv(pair.server, text, sizeof text, MSG_PEEK), 6);
    CHECK_STRING(text, "ne two");
    CHECK_FAILS(read(pair.server, (char *)sizeof text, 6), EFAULT);
    hear_only(pair.server, "ne two");
    CHECK_FAILS(recv(pair.server, text, 1, MSG_DONTWAIT), EAGAIN);
    CHECK_FAILS(write(pair.client, (char *)sizeof text, 6), EFAULT);
    CHECK_EQUAL(bytes_waiting(pair.server), 0);
}

static unsigned char long_bytes[LONG_BYTES];

static void write_long(void)
{
    fill_pattern(long_bytes, LONG_BYTES, 0);
    CHECK_EQUAL(write(shared.client, long_bytes, LONG_BYTES), LONG_BYTES);
    CHECK_EQUAL(send(shared.client, long_bytes, LONG_BYTES, 0), LONG_BYTES);
}

TEST(a_long_write_waits_for_its_reader)
{
    static unsigned char expected[LONG_BYTES];
    shared = local_pair(SOCK_STREAM);
    pid_t writer = spawn(write_long);
    expect_pattern(shared.server, LONG_BYTES);
    CHECK_EQUAL(recv(shared.server, long_bytes, LONG_BYTES, MSG_WAITALL), LONG_BYTES);
    fill_pattern(expected, LONG_BYTES, 0);
    CHECK_EQUAL(memcmp(long_bytes, expected, LONG_BYTES), 0);
    CHECK(exits_with(writer, 0));
}

static void poll_for_room(void)
{
    post();
    CHECK_EQUAL(events_of(shared.client, POLLOUT, FOREVER), POLLOUT);
}

TEST(a_full_socket_is_writable_again_once_it_is_read)
{
    shared = local_pair(SOCK_STREAM);
    size_t usual = saturate(shared.client);
    CHECK_EQUAL(events_of(shared.client, BOTH_WAYS, 0), 0);
    pid_t poller = spawn(poll_for_room);
    await();
    expect_pattern(shared.server, usual);
    CHECK(exits_with(poller, 0));
    set_option(shared.client, SOL_SOCKET, SO_SNDBUF, 8192);
    CHECK_EQUAL(option_of(shared.client, SOL_SOCKET, SO_SNDBUF), 16384);
    size_t small = saturate(shared.client);
    CHECK(small >= 8192 && small < usual / 4);
    expect_pattern(shared.server, small);
}

TEST(a_client_can_send_before_it_is_accepted)
{
    int listener = listener_at(SOCK_STREAM, "door", BACKLOG);
    CHECK_EQUAL(events_of(listener, BOTH_WAYS, 0), 0);
    int first = client_of(SOCK_STREAM, "door");
    int second = client_of(SOCK_STREAM, "door");
    say(second, "second");
    say(first, "first");
    close(first);
    CHECK_EQUAL(events_of(listener, BOTH_WAYS, 0), POLLIN);
    int server = accept(listener, NULL, NULL);
    hear_only(server, "first");
    hear_only(server, "");
    server = accept4(listener, NULL, NULL, SOCK_NONBLOCK);
    hear_only(server, "second");
    CHECK_FAILS(read(server, &(char){0}, 1), EAGAIN);
    CHECK_FAILS(connect_name(second, "door"), EISCONN);
}

static void connect_late(void)
{
    post();
    say(client_of(SOCK_STREAM, "door"), "late");
}

static void be_refused(void)
{
    close(shared.server);
    post();
    CHECK_FAILS(connect_name(local_socket(SOCK_STREAM), "door"), ECONNREFUSED);
}

TEST(a_full_backlog_holds_clients_back)
{
    int listener = listener_at(SOCK_STREAM, "door", 1);
    client_of(SOCK_STREAM, "door");
    client_of(SOCK_STREAM, "door");
    CHECK_FAILS(connect_name(local_socket(SOCK_STREAM | SOCK_NONBLOCK), "door"), EAGAIN);
    pid_t late = spawn(connect_late);
    await();
    CHECK(accept(listener, NULL, NULL) >= 0 && accept(listener, NULL, NULL) >= 0);
    hear(accept(listener, NULL, NULL), "late");
    CHECK(exits_with(late, 0));

    int unaccepted = client_of(SOCK_STREAM, "door");
    client_of(SOCK_STREAM, "door");
    shared.server = listener;
    late = spawn(be_refused);
    await();
    close(listener);
    CHECK(exits_with(late, 0));
    CHECK_FAILS(read(unaccepted, &(char){0}, 1), ECONNRESET);
}

TEST(calls_in_the_wrong_state_are_refused)
{
    int idle_socket = local_socket(SOCK_STREAM);
    struct local_address room = {.size = sizeof room.name};
    CHECK_EQUAL(events_of(idle_socket, BOTH_WAYS, 0), POLLOUT | POLLHUP);
    CHECK_FAILS(write(idle_socket, "x", 1), ENOTCONN);
    CHECK_FAILS(read(idle_socket, &(char){0}, 1), EINVAL);
    CHECK_FAILS(listen(idle_socket, 1), EINVAL);
    CHECK_FAILS(accept(idle_socket, NULL, NULL), EINVAL);
    CHECK_FAILS(getpeername(idle_socket, (struct sockaddr *)&room.name, &room.size), ENOTCONN);
    CHECK_FAILS(shutdown(idle_socket, 7), EINVAL);
    CHECK_FAILS(send_to_name(idle_socket, "x", "door"), EOPNOTSUPP);
    CHECK_FAILS(send_to_name(local_pair(SOCK_STREAM).client, "x", "door"), EISCONN);
    int listener = listener_at(SOCK_STREAM, "door", 1);
    CHECK_FAILS(connect_name(listener, "door"), EINVAL);
    CHECK_FAILS(ioctl(listener, FIONREAD, &(int){0}), EINVAL);
    CHECK_EQUAL(shutdown(listener, SHUT_RD), 0);
    CHECK_FAILS(connect_name(idle_socket, "door"), ECONNREFUSED);
    CHECK_FAILS(accept(listener, NULL, NULL), EINVAL);
}

TEST(each_direction_ends_by_itself)
{
    struct pair pair = local_pair(SOCK_STREAM);
    handle(SIGPIPE, count_call, 0);
    say(pair.client, "last");
    CHECK_EQUAL(shutdown(pair.client, SHUT_WR), 0);
    hear_only(pair.server, "last");
    hear_only(pair.server, "");
    CHECK_EQUAL(events_of(pair.server, BOTH_WAYS, 0), BOTH_WAYS);
    say(pair.server, "answer");
    CHECK_FAILS(send(pair.client, "x", 1, MSG_NOSIGNAL), EPIPE);
    CHECK_EQUAL(calls, 0);
    CHECK_FAILS(send(pair.client, "x", 1, 0), EPIPE);
    CHECK_EQUAL(shutdown(pair.client, SHUT_RD), 0);
    CHECK_FAILS(write(pair.server, "x", 1), EPIPE);
    CHECK_EQUAL(calls, 2);
    CHECK_EQUAL(events_of(pair.server, BOTH_WAYS, 0), BOTH_WAYS | POLLHUP);
    hear_only(pair.client, "answer");
}

TEST(closing_with_bytes_unread_resets_the_peer)
{
    struct pair pair = local_pair(SOCK_STREAM);
    say(pair.client, "unread");
    say(pair.server, "goodbye");
    close(pair.server);
    CHECK_EQUAL(events_of(pair.client, BOTH_WAYS, 0), BOTH_WAYS | POLLHUP | POLLERR);
    hear_only(pair.client, "goodbye");
    CHECK_FAILS(read(pair.client, &(char){0}, 1), ECONNRESET);
    hear_only(pair.client, "");
}

static void write_to_the_end(void)
{
    close(shared.server);
    post();
    CHECK_FAILS(send(shared.client, "x", 1, MSG_NOSIGNAL), EPIPE);
}

TEST(a_writer_that_waits_learns_of_a_shutdown)
{
    shared = local_pair(SOCK_STREAM);
    saturate(shared.client);
    pid_t writer = spawn(write_to_the_end);
    await();
    CHECK_EQUAL(shutdown(shared.client, SHUT_WR), 0);
    CHECK(exits_with(writer, 0));
}

TEST(waits_end_with_their_time_or_a_signal)
{
    const struct timeval brief = {.tv_usec = 20000};
    struct pair pair = local_pair(SOCK_STREAM);
    int listener = listener_at(SOCK_STREAM, "door", 0);
    char text[8];
    CHECK_EQUAL(setsockopt(pair.client, SOL_SOCKET, SO_RCVTIMEO, &brief, sizeof brief), 0);
    CHECK_EQUAL(setsockopt(pair.client, SOL_SOCKET, SO_SNDTIMEO, &brief, sizeof brief), 0);
    CHECK_EQUAL(setsockopt(listener, SOL_SOCKET, SO_RCVTIMEO, &brief, sizeof brief), 0);
    CHECK_FAILS(read(pair.client, text, 1), EAGAIN);
    CHECK_FAILS(accept(listener, NULL, NULL), EAGAIN);
    say(pair.server, "part");
    CHECK_EQUAL(recv(pair.client, text, sizeof text, MSG_WAITALL), 4);
    ssize_t sent = write(pair.client, long_bytes, LONG_BYTES);
    CHECK(sent > 0 && sent < LONG_BYTES);
    CHECK_FAILS(write(pair.client, "x", 1), EAGAIN);

    client_of(SOCK_STREAM, "door");
    handle(SIGALRM, count_call, 0);
    start_ticks();
    CHECK_FAILS(read(local_pair(SOCK_STREAM).client, text, 1), EINTR);
    CHECK_FAILS(connect_name(local_socket(SOCK_STREAM), "door"), EINTR);
}

TEST(options_describe_the_socket)
{
    int listener = listener_at(SOCK_SEQPACKET, "door", 1);
    CHECK_EQUAL(option_of(listener, SOL_SOCKET, SO_TYPE), SOCK_SEQPACKET);
    CHECK_EQUAL(option_of(listener, SOL_SOCKET, SO_DOMAIN), AF_UNIX);
    CHECK_EQUAL(option_of(listener, SOL_SOCKET, SO_PROTOCOL), 0);
    CHECK_EQUAL(option_of(listener, SOL_SOCKET, SO_ACCEPTCONN), 1);
    CHECK_EQUAL(option_of(listener, SOL_SOCKET, SO_ERROR), 0);
    set_option(listener, SOL_SOCKET, SO_REUSEADDR, 5);
    CHECK_EQUAL(option_of(listener, SOL_SOCKET, SO_REUSEADDR), 1);
    set_option(listener, SOL_SOCKET, SO_RCVBUF, 1);
    CHECK_EQUAL(option_of(listener, SOL_SOCKET, SO_RCVBUF), 2304);
    CHECK_FAILS(setsockopt(listener, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)), EOPNOTSUPP);
    CHECK_FAILS(setsockopt(listener, SOL_SOCKET, SO_TYPE, &(int){1}, sizeof(int)), ENOPROTOOPT);
    CHECK_FAILS(setsockopt(listener, SOL_SOCKET, SO_SNDBUF, "", 1), EINVAL);
}
