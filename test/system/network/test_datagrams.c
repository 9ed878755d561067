/* UDP. */
#include "sockets.h"

#define LARGEST 65507

static unsigned char bytes[LARGEST + 1];

static ssize_t send_to(int socket, uint16_t port, const void *data, size_t size)
{
    struct sockaddr_in address = loopback(port);
    return sendto(socket, data, size, 0, (struct sockaddr *)&address, sizeof address);
}

TEST(datagrams_keep_their_bounds_and_name_their_sender)
{
    int receiver = bound_socket(SOCK_DGRAM);
    int sender = new_socket(SOCK_DGRAM);
    CHECK_FAILS(write(sender, "x", 1), EDESTADDRREQ);
    CHECK_EQUAL(send_to(sender, port_of(receiver), "first", 5), 5);
    CHECK_EQUAL(send_to(sender, port_of(receiver), "", 0), 0);
    CHECK_EQUAL(send_to(sender, port_of(receiver), "cut short", 9), 9);
    CHECK_EQUAL(send_to(sender, port_of(receiver), "last", 4), 4);

    struct sockaddr_in from;
    socklen_t size = sizeof from;
    int count = 0;
    CHECK_EQUAL(recvfrom(receiver, bytes, 64, MSG_PEEK, (struct sockaddr *)&from, &size), 5);
    CHECK(ntohs(from.sin_port) == port_of(sender) &&
          from.sin_addr.s_addr == htonl(INADDR_LOOPBACK));
    CHECK(ioctl(receiver, FIONREAD, &count) == 0 && count == 5);
    CHECK_EQUAL(recv(receiver, bytes, 64, MSG_WAITALL), 5);
    CHECK_EQUAL(recv(receiver, bytes, 64, 0), 0);
    CHECK_EQUAL(recv(receiver, bytes, 3, MSG_TRUNC), 9);
    hear(receiver, "last");
    CHECK_FAILS(recv(receiver, bytes, 1, MSG_DONTWAIT), EAGAIN);
    CHECK_FAILS(listen(receiver, 1), EOPNOTSUPP);
}

TEST(the_largest_datagram_fits)
{
    int own = bound_socket(SOCK_DGRAM);
    unsigned char *back = malloc(sizeof bytes);
    fill_pattern(bytes, sizeof bytes, 0);
    CHECK_FAILS(send_to(own, port_of(own), bytes, LARGEST + 1), EMSGSIZE);
    CHECK_EQUAL(send_to(own, port_of(own), bytes, LARGEST), LARGEST);
    CHECK_EQUAL(read(own, back, sizeof bytes), LARGEST);
    CHECK_EQUAL(memcmp(bytes, back, LARGEST), 0);
    free(back);
}

TEST(a_full_buffer_loses_only_whole_datagrams)
{
    enum {
        SIZE = 9000,
        COUNT = 60
    };
    int own = bound_socket(SOCK_DGRAM);
    unsigned char expected[SIZE];
    fill_pattern(expected, SIZE, 0);
    /* Reading some in between makes the buffer wrap round. */
    for (int i = 0; i < COUNT; i++) {
        CHECK_EQUAL(send_to(own, port_of(own), expected, SIZE), SIZE);
        CHECK(i % 4 != 3 || read(own, bytes, sizeof bytes) == SIZE);
    }
    int kept = 0;
    for (ssize_t size; (size = recv(own, bytes, sizeof bytes, MSG_DONTWAIT)) >= 0; kept++) {
        CHECK(size == SIZE && memcmp(bytes, expected, SIZE) == 0);
    }
    CHECK(kept > 1 && kept < COUNT / 2);
}

TEST(a_connected_socket_hears_only_its_peer_and_learns_of_a_refusal)
{
    int own = bound_socket(SOCK_DGRAM);
    int peer = bound_socket(SOCK_DGRAM);
    CHECK_EQUAL(connect_to(own, port_of(peer)), 0);
    CHECK_EQUAL(send_to(new_socket(SOCK_DGRAM), port_of(own), "stranger", 8), 8);
    CHECK_EQUAL(send_to(peer, port_of(own), "peer", 4), 4);
    hear(own, "peer");
    say(own, "reply");
    hear(peer, "reply");

    close(peer);
    say(own, "anybody?");
    CHECK_FAILS(read(own, bytes, 1), ECONNREFUSED);
    struct sockaddr nobody = {.sa_family = AF_UNSPEC};
    CHECK_EQUAL(connect(own, &nobody, sizeof nobody), 0);
    CHECK_FAILS(write(own, "x", 1), EDESTADDRREQ);
}

TEST(a_message_is_gathered_and_scattered)
{
    int own = bound_socket(SOCK_DGRAM);
    struct sockaddr_in address = loopback(port_of(own));
    struct iovec out[] = {{.iov_base = "gath", .iov_len = 4}, {.iov_base = "ered", .iov_len = 4}};
    struct msghdr message = {
        .msg_name = &address, .msg_namelen = sizeof address, .msg_iov = out, .msg_iovlen = 2};
    CHECK_EQUAL(sendmsg(own, &message, 0), 8);

    char first[3] = "";
    char second[5] = "";
    struct iovec in[] = {{.iov_base = first, .iov_len = 2}, {.iov_base = second, .iov_len = 4}};
    message.msg_iov = in;
    address.sin_port = 0;
    CHECK_EQUAL(recvmsg(own, &message, 0), 6);
    CHECK_STRING(first, "ga");
    CHECK_STRING(second, "ther");
    CHECK(message.msg_flags == MSG_TRUNC && ntohs(address.sin_port) == port_of(own));
}

TEST(a_write_of_no_bytes_is_a_datagram_and_a_shut_socket_raises_no_signal)
{
    int receiver = bound_socket(SOCK_DGRAM);
    int sender = new_socket(SOCK_DGRAM);
    CHECK_EQUAL(connect_to(sender, port_of(receiver)), 0);
    CHECK_EQUAL(write(sender, "", 0), 0);
    say(sender, "next");
    CHECK_EQUAL(read(receiver, &(char){0}, 1), 0);
    CHECK(signal(SIGPIPE, SIG_DFL) != SIG_ERR && shutdown(sender, SHUT_WR) == 0);
    CHECK_FAILS(write(sender, "!", 1), EPIPE);
    CHECK_FAILS(send(sender, "!", 1, 0), EPIPE);
}
