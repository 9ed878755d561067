/* Many sockets at once: their ports, and clients that wait for a short backlog. */
#include "sockets.h"

#define DRAWS      64
#define NEAR       16
#define MOST_NEAR  8 /* each port is near the last by one chance in 500 */
#define CLIENTS    300
#define WORKERS    8
#define LEAVES_ONE 3 /* in so many */

static int target;

static uint16_t by_bind(int socket)
{
    CHECK_EQUAL(bind_to(socket, 0), 0);
    return port_of(socket);
}

static uint16_t by_connect(int socket)
{
    CHECK_EQUAL(connect_to(socket, port_of(target)), 0);
    return port_of(socket);
}

static void check_random(int type, uint16_t (*get_port)(int socket))
{
    int near = 0;
    int last = 0;
    for (int i = 0; i < DRAWS; i++) {
        int port = get_port(new_socket(type));
        near += abs(port - last) <= NEAR;
        last = port;
    }
    CHECK(near <= MOST_NEAR);
}

TEST(no_ephemeral_port_tells_the_next)
{
    target = bound_socket(SOCK_STREAM);
    CHECK_EQUAL(listen(target, DRAWS), 0);
    check_random(SOCK_STREAM, by_bind);
    check_random(SOCK_STREAM, by_connect);
    check_random(SOCK_DGRAM, by_bind);
    check_random(SOCK_DGRAM, by_connect);
}

static int knock_at(int listener)
{
    int client = new_socket(SOCK_STREAM | SOCK_NONBLOCK);
    CHECK_FAILS(connect_to(client, port_of(listener)), EINPROGRESS);
    return client;
}

static bool leaves(int client)
{
    return client % LEAVES_ONE == LEAVES_ONE - 1;
}

TEST(each_waiting_client_is_let_in_as_soon_as_there_is_room)
{
    int listener = bound_socket(SOCK_STREAM);
    CHECK_EQUAL(listen(listener, 1), 0);
    int clients[CLIENTS];
    for (int i = 0; i < CLIENTS; i++) {
        clients[i] = knock_at(listener);
    }
    for (int i = 0; i < CLIENTS; i++) {
        CHECK(!leaves(i) || close(clients[i]) == 0);
    }
    CHECK_EQUAL(system("rerand --verify net vfs >/dev/null"), 0);
    for (int i = 0; i < CLIENTS; i++) {
        if (!leaves(i)) {
            struct sockaddr_in peer;
            CHECK_EQUAL(events_of(listener, POLLIN, 0), POLLIN);
            CHECK(accept(listener, (struct sockaddr *)&peer, &(socklen_t){sizeof peer}) >= 0);
            CHECK_EQUAL(ntohs(peer.sin_port), port_of(clients[i]));
        }
    }
    CHECK_EQUAL(events_of(listener, POLLIN, 0), 0);
}

TEST(waiting_clients_are_refused_when_the_listener_closes)
{
    int listener = bound_socket(SOCK_STREAM);
    CHECK_EQUAL(listen(listener, 0), 0);
    knock_at(listener);
    int waiting = knock_at(listener);
    CHECK_EQUAL(close(listener), 0);
    CHECK_EQUAL(option_of(waiting, SOL_SOCKET, SO_ERROR), ECONNREFUSED);
}

static void serve_one(void)
{
    say(accept(target, NULL, NULL), "x");
}

TEST(every_worker_in_accept_gets_a_client)
{
    target = new_listener();
    pid_t workers[WORKERS];
    int clients[WORKERS];
    for (int i = 0; i < WORKERS; i++) {
        workers[i] = spawn(serve_one);
    }
    for (int i = 0; i < WORKERS; i++) {
        clients[i] = knock_at(target);
    }
    for (int i = 0; i < WORKERS; i++) {
        CHECK(exits_with(workers[i], 0));
    }
    for (int i = 0; i < WORKERS; i++) {
        hear(clients[i], "x");
    }
}
