/* Who may have which port, and how many sockets. */
#include "sockets.h"

#define USER_LIMIT   256
#define ALL_SOCKETS  1024
#define ROOT_RESERVE 128
#define CHOSEN_PORT  2345
#define PATIENCE_MS  20000 /* less than TIME_WAIT lasts */

static uint16_t port;

static int reusing_socket(int type)
{
    int made = new_socket(type);
    set_option(made, SOL_SOCKET, SO_REUSEADDR, 1);
    return made;
}

TEST(a_port_below_1024_is_roots)
{
    int early = new_socket(SOCK_STREAM);
    CHECK_EQUAL(bind_to(new_socket(SOCK_STREAM), 1022), 0);
    CHECK_EQUAL(seteuid(ALICE), 0);
    CHECK_FAILS(bind_to(early, 1023), EACCES);
    CHECK_FAILS(bind_to(new_socket(SOCK_DGRAM), 1), EACCES);
    CHECK_EQUAL(bind_to(early, 1024), 0);
}

TEST(a_port_is_free_again_only_for_those_who_ask)
{
    int listener = reusing_socket(SOCK_STREAM);
    CHECK(bind_to(listener, 0) == 0 && listen(listener, 1) == 0);
    port = port_of(listener);
    CHECK_FAILS(bind_to(reusing_socket(SOCK_STREAM), port), EADDRINUSE);
    CHECK_EQUAL(bind_to(new_socket(SOCK_DGRAM), port), 0);

    /* The side that closes first is left in TIME_WAIT. */
    struct pair pair = pair_through(listener);
    close(listener);
    close(pair.server);
    CHECK_EQUAL(read(pair.client, &(char){0}, 1), 0);
    close(pair.client);
    CHECK_FAILS(bind_to(new_socket(SOCK_STREAM), port), EADDRINUSE);
    listener = reusing_socket(SOCK_STREAM);
    CHECK(bind_to(listener, port) == 0 && listen(listener, 1) == 0);
    pair_through(listener);
}

TEST(a_client_may_come_back_from_the_same_port)
{
    int listener = new_listener();
    uint16_t own_port = 0;
    for (int visit = 0; visit < 2; visit++) {
        int client = reusing_socket(SOCK_STREAM);
        CHECK(bind_to(client, own_port) == 0 && fcntl(client, F_SETFL, O_NONBLOCK) == 0);
        own_port = port_of(client);
        CHECK(connect_to(client, port_of(listener)) == 0 || errno == EINPROGRESS);
        struct pollfd waiting = {.fd = listener, .events = POLLIN};
        CHECK_EQUAL(poll(&waiting, 1, PATIENCE_MS), 1);
        CHECK_EQUAL(close(accept(listener, NULL, NULL)), 0);
        CHECK(fcntl(client, F_SETFL, 0) == 0 && read(client, &(char){0}, 1) == 0);
        close(client);
    }
}

TEST(no_two_connections_have_the_same_ends)
{
    uint16_t server = port_of(new_listener());
    int first = reusing_socket(SOCK_STREAM);
    int second = reusing_socket(SOCK_STREAM);
    CHECK(bind_to(first, 0) == 0 && connect_to(first, server) == 0);
    CHECK_EQUAL(bind_to(second, port_of(first)), 0);
    set_option(second, SOL_SOCKET, SO_REUSEADDR, 0);
    CHECK_FAILS(connect_to(second, server), EADDRNOTAVAIL);
}

TEST(a_refused_connect_keeps_its_port)
{
    int closed = bound_socket(SOCK_STREAM);
    int client = new_socket(SOCK_STREAM);
    CHECK_EQUAL(bind_to(client, CHOSEN_PORT), 0);
    CHECK_FAILS(connect_to(client, port_of(closed)), ECONNREFUSED);
    CHECK_FAILS(bind_to(new_socket(SOCK_STREAM), CHOSEN_PORT), EADDRINUSE);
    close(client);
    CHECK_EQUAL(bind_to(new_socket(SOCK_STREAM), CHOSEN_PORT), 0);
}

#ifdef __riffle__

TEST(nobody_takes_over_the_port_of_another_user)
{
    const struct sockaddr_in any = {.sin_family = AF_INET};
    int stream = reusing_socket(SOCK_STREAM);
    int datagrams = reusing_socket(SOCK_DGRAM);
    CHECK(bind(stream, (const struct sockaddr *)&any, sizeof any) == 0 && listen(stream, 1) == 0);
    CHECK_EQUAL(bind(datagrams, (const struct sockaddr *)&any, sizeof any), 0);
    CHECK_EQUAL(bind_to(reusing_socket(SOCK_DGRAM), port_of(datagrams)), 0);
    CHECK_EQUAL(seteuid(ALICE), 0);
    CHECK_FAILS(bind_to(reusing_socket(SOCK_STREAM), port_of(stream)), EADDRINUSE);
    CHECK_FAILS(bind_to(reusing_socket(SOCK_DGRAM), port_of(datagrams)), EADDRINUSE);
}

static void become(uid_t user)
{
    CHECK(seteuid(0) == 0 && seteuid(user) == 0);
}

static int take_all(uid_t user)
{
    become(user);
    int count = 0;
    while (socket(AF_INET, SOCK_DGRAM, 0) >= 0) {
        count++;
    }
    CHECK_EQUAL(errno, ENFILE);
    return count;
}

TEST(no_user_can_take_all_sockets)
{
    enum {
        FIRST_USER = 2000,
        USERS = 5
    };
    int total = take_all(FIRST_USER);
    CHECK_EQUAL(total, USER_LIMIT);
    for (uid_t user = FIRST_USER + 1; user < FIRST_USER + USERS; user++) {
        total += take_all(user);
    }
    CHECK_EQUAL(total, ALL_SOCKETS - ROOT_RESERVE);
    become(0);
    struct pair pair = new_pair();
    say(pair.client, "served");
    hear(pair.server, "served");
}

TEST(connections_without_a_descriptor_count_too)
{
    enum {
        USER = 2010
    };
    int roots = new_listener();
    become(USER);
    int own = new_listener();
    struct pair undelivered = pair_through(roots);
    /* The first bytes fill the peer's buffer, and the rest must stay behind. */
    size_t size = saturate(undelivered.client);
    CHECK(size > (size_t)option_of(undelivered.server, SOL_SOCKET, SO_RCVBUF));
    close(undelivered.client);
    become(0);
    CHECK_EQUAL(connect_to(new_socket(SOCK_STREAM), port_of(own)), 0);
    CHECK_EQUAL(take_all(USER), USER_LIMIT - 3);

    expect_pattern(undelivered.server, size);
    close(undelivered.server);
    CHECK_EQUAL(take_all(USER), 1);
}

TEST(a_client_waits_while_the_listeners_owner_has_no_socket_left)
{
    enum {
        USER = 2011
    };
    become(USER);
    int listener = new_listener();
    int spare = new_socket(SOCK_DGRAM);
    take_all(USER);
    become(0);
    int client = new_socket(SOCK_STREAM | SOCK_NONBLOCK);
    CHECK_FAILS(connect_to(client, port_of(listener)), EINPROGRESS);
    CHECK_EQUAL(events_of(client, POLLOUT, 0), 0);
    close(spare);
    CHECK_EQUAL(events_of(client, POLLOUT, FOREVER), POLLOUT);
    CHECK(accept(listener, NULL, NULL) >= 0);
}

TEST(finished_connections_are_not_held_against_a_user)
{
    become(BOB);
    int listener = new_listener();
    for (int i = 0; i < USER_LIMIT + 50; i++) {
        struct pair pair = pair_through(listener);
        close(pair.client);
        close(pair.server);
    }
}

#endif
