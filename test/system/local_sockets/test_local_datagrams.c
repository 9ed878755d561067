/* Local sockets that keep messages whole: SOCK_DGRAM and SOCK_SEQPACKET. */
#include "local.h"

#include <sys/mman.h>

#define LARGE_BYTES   200000
#define SENDERS       5
#define EACH_SENDS    400
#define MESSAGE_BYTES 3000

static void check_boundaries(int type)
{
    struct pair pair = local_pair(type);
    char text[8] = "";
    say(pair.client, "first");
    say(pair.client, "");
    say(pair.client, "much too long");
    say(pair.client, "in two pieces");
    CHECK_EQUAL(bytes_waiting(pair.server), type == SOCK_DGRAM ? 5 : 31);
    hear_only(pair.server, "first");
    CHECK_EQUAL(events_of(pair.server, POLLIN, 0), POLLIN);
    hear_only(pair.server, "");
    CHECK_EQUAL(recv(pair.server, NULL, 0, MSG_PEEK | MSG_TRUNC), 13);
    CHECK_EQUAL(recv(pair.server, text, 4, 0), 4);
    CHECK_STRING(text, "much");
    struct iovec pieces[] = {{text + 4, 3}, {text, 4}};
    struct msghdr message = {.msg_iov = pieces, .msg_iovlen = 2};
    CHECK_EQUAL(recvmsg(pair.server, &message, 0), 7);
    CHECK_STRING(text, "two in ");
    CHECK_EQUAL(message.msg_flags, MSG_TRUNC);
    CHECK_FAILS(recv(pair.server, text, 1, MSG_DONTWAIT), EAGAIN);
}

TEST(messages_keep_their_boundaries)
{
    check_boundaries(SOCK_DGRAM);
    check_boundaries(SOCK_SEQPACKET);
}

TEST(a_large_message_stays_whole_even_from_a_mapped_file)
{
    static unsigned char bytes[LARGE_BYTES];
    struct pair pair = local_pair(SOCK_DGRAM);
    int file = open("large", O_RDWR | O_CREAT, 0600);
    fill_pattern(bytes, LARGE_BYTES, 0);
    CHECK_EQUAL(write(file, bytes, LARGE_BYTES), LARGE_BYTES);
    const unsigned char *mapped = mmap(NULL, LARGE_BYTES, PROT_READ, MAP_SHARED, file, 0);
    CHECK_EQUAL(write(pair.client, mapped, LARGE_BYTES), LARGE_BYTES);
    memset(bytes, 0, LARGE_BYTES);
    struct iovec pieces[] = {{bytes, 1}, {bytes + 1, LARGE_BYTES - 1}};
    CHECK_EQUAL(recvmsg(pair.server, &(struct msghdr){.msg_iov = pieces, .msg_iovlen = 2}, 0),
                LARGE_BYTES);
    CHECK_EQUAL(memcmp(bytes, mapped, LARGE_BYTES), 0);
    set_option(pair.client, SOL_SOCKET, SO_SNDBUF, 8192);
    CHECK_FAILS(write(pair.client, bytes, 16384), EMSGSIZE);
}

TEST(a_datagram_names_its_sender)
{
    int server = named_socket(SOCK_DGRAM, "server");
    int named = named_socket(SOCK_DGRAM, "client");
    struct local_address from = {.size = sizeof from.name};
    char text[8];
    CHECK_EQUAL(send_to_name(named, "ping", "server"), 4);
    CHECK_EQUAL(send_to_name(local_socket(SOCK_DGRAM), "who", "server"), 3);
    CHECK_EQUAL(recvfrom(server, text, sizeof text, 0, (struct sockaddr *)&from.name, &from.size),
                4);
    CHECK_EQUAL(from.size, FAMILY_SIZE + sizeof "client");
    CHECK_EQUAL(sendto(server, "pong", 4, 0, AS_ARGUMENTS(from)), 4);
    hear_only(named, "pong");
    CHECK_EQUAL(recvfrom(server, text, sizeof text, 0, (struct sockaddr *)&from.name, &from.size),
                3);
    CHECK_EQUAL(from.size, 0);
    CHECK_FAILS(write(named, "x", 1), ENOTCONN);
    CHECK_FAILS(listen(server, 1), EOPNOTSUPP);
    CHECK_FAILS(accept(server, NULL, NULL), EOPNOTSUPP);
}

TEST(a_connected_socket_hears_only_its_peer)
{
    int first = named_socket(SOCK_DGRAM, "first");
    int second = named_socket(SOCK_DGRAM, "second");
    int stranger = local_socket(SOCK_DGRAM);
    CHECK_EQUAL(connect_name(first, "second"), 0);
    CHECK_FAILS(send_to_name(stranger, "x", "first"), EPERM);
    CHECK_FAILS(connect_name(stranger, "first"), EPERM);
    CHECK_EQUAL(send_to_name(second, "lost", "first"), 4);
    CHECK_EQUAL(connect(first, &(struct sockaddr){.sa_family = AF_UNSPEC}, FAMILY_SIZE), 0);
    CHECK_EQUAL(send_to_name(stranger, "heard", "first"), 5);
    hear_only(first, "heard");
}

TEST(a_peer_that_has_gone_is_reported_once)
{
    int server = named_socket(SOCK_DGRAM, "log");
    int client = client_of(SOCK_DGRAM, "log");
    close(server);
    CHECK_FAILS(write(client, "x", 1), ECONNREFUSED);
    CHECK_FAILS(write(client, "x", 1), ENOTCONN);
    CHECK_FAILS(send_to_name(client, "x", "log"), ECONNREFUSED);
    CHECK_EQUAL(unlink("log"), 0);
    server = named_socket(SOCK_DGRAM, "log");
    CHECK_EQUAL(connect_name(client, "log"), 0);
    say(client, "again");
    hear_only(server, "again");
    CHECK_EQUAL(shutdown(server, SHUT_RD), 0);
    CHECK_FAILS(write(client, "x", 1), EPIPE);
    hear_only(server, "");
}

static int sender_number;

static void send_many(void)
{
    int message[MESSAGE_BYTES / sizeof(int)] = {sender_number};
    struct local_address log = address_of("log");
    int sender = sender_number % 2 ? client_of(SOCK_DGRAM, "log") : local_socket(SOCK_DGRAM);
    for (; message[1] < EACH_SENDS; message[1]++) {
        if (sender_number == 1) {
            CHECK_EQUAL(events_of(sender, POLLOUT, FOREVER), POLLOUT);
        }
        CHECK_EQUAL(sendto(sender, message, sizeof message, 0, AS_ARGUMENTS(log)), sizeof message);
    }
}

TEST(senders_wait_for_a_full_receiver_and_lose_nothing)
{
    int server = named_socket(SOCK_DGRAM, "log");
    int filler = client_of(SOCK_DGRAM | SOCK_NONBLOCK, "log");
    int filled = 0;
    while (write(filler, "x", 1) == 1) {
        filled++;
    }
    CHECK_EQUAL(errno, EAGAIN);
    CHECK_EQUAL(events_of(filler, POLLOUT, 0), 0);
    for (sender_number = 0; sender_number < SENDERS; sender_number++) {
        spawn(send_many);
    }
    for (; filled > 0; filled--) {
        hear_only(server, "x");
    }
    int next[SENDERS] = {0};
    for (int count = 0; count < SENDERS * EACH_SENDS; count++) {
        int message[MESSAGE_BYTES / sizeof(int)];
        CHECK_EQUAL(read(server, message, sizeof message), sizeof message);
        CHECK_EQUAL(message[1], next[message[0]]++);
    }
    CHECK_EQUAL(events_of(filler, POLLOUT, 0), POLLOUT);
}

TEST(packets_go_over_a_connection)
{
    int listener = listener_at(SOCK_SEQPACKET, "door", 1);
    CHECK_FAILS(read(local_socket(SOCK_SEQPACKET), &(char){0}, 1), ENOTCONN);
    int client = client_of(SOCK_SEQPACKET, "door");
    say(client, "one");
    CHECK_EQUAL(send_to_name(client, "two", "ignored"), 3);
    close(client);
    int server = accept(listener, NULL, NULL);
    hear_only(server, "one");
    hear_only(server, "two");
    CHECK_EQUAL(recv(server, &(char){0}, 1, MSG_DONTWAIT), 0);
    CHECK_EQUAL(events_of(server, POLLIN, 0), POLLIN | POLLHUP);
    CHECK_FAILS(send(server, "x", 1, MSG_NOSIGNAL), EPIPE);
}
