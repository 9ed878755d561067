/*
 * Gives every TCP client and every datagram at $PORT its bytes back, on both families,
 * until a client says "end". A stream's first byte goes by itself, as a header would.
 */
#include "sockets.h"

#define MOST_CLIENTS 200
#define DATAGRAMS    1
#define FIRST_CLIENT 2

static char bytes[1 << 16];

static void leave_if_told(ssize_t size)
{
    if (size == (ssize_t)strlen("end") && memcmp(bytes, "end", (size_t)size) == 0) {
        exit(0);
    }
}

static void echo_datagram(int own)
{
    union address sender;
    socklen_t sender_size = sizeof sender;
    ssize_t size = recvfrom(own, bytes, sizeof bytes, 0, &sender.general, &sender_size);
    leave_if_told(size);
    CHECK_EQUAL(sendto(own, bytes, (size_t)size, 0, &sender.general, sender_size), size);
}

/* Returns whether the client is still there. */
static bool echo_stream(int client)
{
    ssize_t size = read(client, bytes, sizeof bytes);
    leave_if_told(size);
    return size > 0 && send(client, bytes, 1, MSG_NOSIGNAL) == 1 &&
           send(client, bytes + 1, (size_t)size - 1, MSG_NOSIGNAL) == size - 1;
}

TEST(echo)
{
    const char *number = getenv("PORT");
    CHECK(number);
    uint16_t port = (uint16_t)strtoul(number, NULL, 10);
    struct pollfd polls[FIRST_CLIENT + MOST_CLIENTS] = {
        {.fd = socket_at(SOCK_STREAM, "::", port), .events = POLLIN},
        {.fd = socket_at(SOCK_DGRAM, "::", port), .events = POLLIN}};
    CHECK_EQUAL(listen(polls[0].fd, SOMAXCONN), 0);
    for (nfds_t used = FIRST_CLIENT; poll(polls, used, FOREVER) > 0;) {
        for (nfds_t i = used; i-- > FIRST_CLIENT;) {
            if (polls[i].revents && !echo_stream(polls[i].fd)) {
                close(polls[i].fd);
                polls[i] = polls[--used];
            }
        }
        if (polls[DATAGRAMS].revents) {
            echo_datagram(polls[DATAGRAMS].fd);
        }
        if (polls[0].revents) {
            CHECK(used < FIRST_CLIENT + MOST_CLIENTS);
            polls[used++] =
                (struct pollfd){.fd = accept(polls[0].fd, NULL, NULL), .events = POLLIN};
        }
    }
    CHECK(!"poll failed");
}
