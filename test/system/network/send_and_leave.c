/*
 * To the HOST and PORT of its environment, it sends until the peer takes no more, says on a second
 * connection how much that was, and exits with bytes still in its socket.
 */
#include "sockets.h"

#define STALLED_MS 1000

static int call(void)
{
    struct sockaddr_in peer = loopback((uint16_t)strtoul(getenv("PORT"), NULL, 10));
    int made = new_socket(SOCK_STREAM);
    CHECK(inet_aton(getenv("HOST"), &peer.sin_addr));
    CHECK_EQUAL(connect(made, (struct sockaddr *)&peer, sizeof peer), 0);
    return made;
}

TEST(send_and_leave)
{
    int data = call();
    size_t total = 0;
    while (events_of(data, POLLOUT, STALLED_MS) == POLLOUT) {
        total += saturate(data);
    }
    dprintf(call(), "%zu", total);
}
