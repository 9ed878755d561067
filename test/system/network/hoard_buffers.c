/* Has users' sockets buffer all that they can. */
#include "sockets.h"

#define FIRST_USER 2000
#define USERS      4
#define PAIRS      100 /* of each user */

static bool fill(int socket)
{
    static const char bytes[1 << 16];
    while (send(socket, bytes, sizeof bytes, MSG_DONTWAIT) > 0) {
    }
    CHECK(errno == EAGAIN || errno == ENOBUFS);
    return errno == EAGAIN;
}

/* For a small machine, whose memory is less than these buffers would take. */
TEST(memory_runs_out_for_users_first)
{
    struct pair roots = new_pair();
    bool has_room = true;
    for (uid_t user = FIRST_USER; user < FIRST_USER + USERS && has_room; user++) {
        CHECK_EQUAL(seteuid(user), 0);
        int listener = new_listener();
        for (int i = 0; i < PAIRS && has_room; i++) {
            struct pair pair = pair_through(listener);
            has_room = fill(pair.client) && fill(pair.server);
        }
        CHECK_EQUAL(seteuid(0), 0);
    }
    CHECK(!has_room);
    say(roots.client, "served");
    hear(roots.server, "served");
}
