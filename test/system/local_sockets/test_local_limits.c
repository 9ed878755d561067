/* What one user can hold in local sockets. Root goes on, and all of it comes back. */
#include "local.h"

#define USER_BYTES      (16 << 20)
#define USER_FILES      8192
#define FILES_IN_FLIGHT 8192
#define OWNED_FILES     1024
#define NESTING         4000
#define CHUNK_BYTES     60000

static void become_alice(void)
{
    CHECK_EQUAL(setrlimit(RLIMIT_NOFILE, &(struct rlimit){4096, 4096}), 0);
    CHECK_EQUAL(setuid(ALICE), 0);
}

static void check_that_root_is_served(void)
{
    struct pair pair = local_pair(SOCK_STREAM);
    pass(pair.client, "root", STDIN_FILENO);
    take_descriptor(pair.server, "root");
}

/* Twice, to show that the first left nothing charged. */
static void check_hog(void (*hog)(void))
{
    for (int round = 0; round < 2; round++) {
        pid_t child = spawn(hog);
        CHECK(stops_with(child, SIGSTOP));
        check_that_root_is_served();
        kill(child, SIGKILL);
        CHECK(dies_of(child, SIGKILL));
    }
}

/* Fills one socket after another, until a write is refused. */
static void fill_sockets(int (*next_socket)(void))
{
    static char chunk[CHUNK_BYTES];
    size_t total = 0;
    do {
        int socket = next_socket();
        for (ssize_t sent; (sent = send(socket, chunk, sizeof chunk, MSG_DONTWAIT)) > 0;) {
            total += (size_t)sent;
        }
    } while (errno == EAGAIN && total <= USER_BYTES);
    CHECK_EQUAL(errno, ENOBUFS);
    CHECK(total > USER_BYTES - (USER_BYTES / 20) && total <= USER_BYTES);
}

static int end_of_new_pair(void)
{
    return local_pair(SOCK_STREAM).client;
}

static void hoard_bytes(void)
{
    become_alice();
    fill_sockets(end_of_new_pair);
    raise(SIGSTOP);
}

TEST(a_users_bytes_are_limited)
{
    check_hog(hoard_bytes);
}

static int door;

static int accept_next(void)
{
    return accept(door, NULL, NULL);
}

static void connect_and_read_nothing(void)
{
    become_alice();
    for (;;) {
        client_of(SOCK_STREAM, "@limits");
    }
}

TEST(a_user_pays_for_what_root_sends_it)
{
    door = listener_at(SOCK_STREAM, "@limits", 0);
    spawn(connect_and_read_nothing);
    fill_sockets(accept_next);
    check_that_root_is_served();
}

static void hoard_descriptors(void)
{
    const int many[MOST_PASSED_FILES] = {0};
    become_alice();
    struct pair pair = local_pair(SOCK_DGRAM);
    for (int round = 0; round < FILES_IN_FLIGHT / MOST_PASSED_FILES; round++) {
        CHECK_EQUAL(send_with(pair.client, "x", SCM_RIGHTS, many, sizeof many), 1);
    }
    CHECK_FAILS(send_with(pair.client, "x", SCM_RIGHTS, many, sizeof many), ETOOMANYREFS);
    raise(SIGSTOP);
}

TEST(a_users_descriptors_in_flight_are_limited)
{
    check_hog(hoard_descriptors);
}

static void hoard_connections(void)
{
    become_alice();
    listener_at(SOCK_STREAM, "@first", SOMAXCONN);
    listener_at(SOCK_STREAM, "@second", SOMAXCONN);
    for (int count = 0; count < USER_FILES - 3; count++) {
        close(client_of(SOCK_STREAM, count % 2 ? "@first" : "@second"));
    }
    CHECK_FAILS(connect_name(local_socket(SOCK_STREAM), "@first"), ENFILE);
    raise(SIGSTOP);
}

TEST(connections_that_wait_count_as_their_clients_files)
{
    check_hog(hoard_connections);
}

static void hoard_owners(void)
{
    become_alice();
    for (int count = 0; count < OWNED_FILES; count++) {
        CHECK_EQUAL(fcntl(local_socket(SOCK_DGRAM), F_SETOWN, getpid()), 0);
    }
    CHECK_FAILS(fcntl(local_socket(SOCK_DGRAM), F_SETOWN, getpid()), ENOMEM);
    raise(SIGSTOP);
}

TEST(a_users_files_with_an_owner_are_limited)
{
    check_hog(hoard_owners);
}

/* Each socket lies in the next, and the innermost holds the witness. Returns the outermost. */
static int nest(struct pair innermost)
{
    int inner = innermost.server;
    for (int depth = 0; depth < NESTING; depth++) {
        struct pair outer = local_pair(SOCK_STREAM);
        pass(outer.client, "x", inner);
        CHECK(close(outer.client) == 0 && close(inner) == 0);
        inner = outer.server;
    }
    return inner;
}

TEST(sockets_nested_deeply_are_freed_as_a_chain_and_as_a_ring)
{
    become_alice();
    for (int is_ring = 0; is_ring <= 1; is_ring++) {
        struct pair innermost = local_pair(SOCK_STREAM);
        int witness = pass_witness(innermost.client, "witness");
        int outermost = nest(innermost);
        if (is_ring) {
            pass(innermost.client, "ring", outermost);
        }
        CHECK_EQUAL(events_of(witness, POLLIN, 0), 0);
        close(outermost);
        hear_only(witness, "");
    }
}
