/* Descriptors and credentials that travel through local sockets. */
#include "local.h"

#include <sys/file.h>

static struct pair shared;

static void hand_over_a_secret(void)
{
    int file = open("secret", O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    say(file, "0123456789");
    CHECK(lseek(file, 4, SEEK_SET) == 4 && flock(file, LOCK_EX) == 0);
    pass(shared.client, "file", file);
}

TEST(an_open_file_outlives_its_sender)
{
    for (int type = SOCK_STREAM; type <= SOCK_DGRAM; type++) {
        shared = local_pair(type);
        CHECK(exits_with(spawn(hand_over_a_secret), 0));
        int other = open("secret", O_RDONLY);
        CHECK_FAILS(flock(other, LOCK_EX | LOCK_NB), EWOULDBLOCK);
        int file = take_descriptor(shared.server, "file");
        CHECK_EQUAL(fcntl(file, F_GETFD), 0);
        hear_only(file, "456789");
        close(file);
        CHECK(flock(other, LOCK_EX | LOCK_NB) == 0 && close(other) == 0);
    }
}

TEST(a_read_ends_with_the_bytes_that_have_descriptors)
{
    struct pair pair = local_pair(SOCK_STREAM);
    say(pair.client, "plain ");
    pass(pair.client, "one", STDIN_FILENO);
    pass(pair.client, "two", STDIN_FILENO);
    say(pair.client, " rest");
    struct delivery got = take(pair.server, MSG_PEEK | MSG_CMSG_CLOEXEC);
    CHECK(strcmp(got.text, "plain one") == 0 && got.count == 1);
    CHECK_EQUAL(fcntl(got.descriptors[0], F_GETFD), FD_CLOEXEC);
    CHECK(take_descriptor(pair.server, "plain one") > got.descriptors[0]);
    /* They come with the first byte, and a plain read drops them. */
    hear(pair.server, "t");
    got = take(pair.server, 0);
    CHECK(strcmp(got.text, "wo rest") == 0 && got.count == 0);
}

TEST(descriptors_that_are_not_received_are_closed)
{
    struct pair pair = local_pair(SOCK_STREAM);
    int witness = pass_witness(pair.client, "read");
    CHECK_EQUAL(events_of(witness, POLLIN, 0), 0);
    hear_only(pair.server, "read");
    hear_only(witness, "");
    witness = pass_witness(pair.client, "no room");
    CHECK_EQUAL(take_within(pair.server, 0, 0).flags, MSG_CTRUNC);
    hear_only(witness, "");
    hear_only(pass_witness(pair.client, ""), "");
    witness = pass_witness(pair.client, "unread");
    close(pair.server);
    hear_only(witness, "");
}

TEST(as_many_descriptors_come_as_there_is_room_for)
{
    struct pair pair = local_pair(SOCK_SEQPACKET);
    int many[MOST_PASSED_FILES + 1] = {0};
    for (int round = 0; round < 3; round++) {
        CHECK_EQUAL(send_with(pair.client, "", SCM_RIGHTS, many, sizeof many - sizeof(int)), 0);
    }
    struct delivery got = take(pair.server, 0);
    CHECK(got.count == MOST_PASSED_FILES && got.flags == 0);
    got = take_within(pair.server, 0, CMSG_LEN(3 * sizeof(int)) + 1);
    CHECK(got.count == 3 && got.flags == MSG_CTRUNC);
    rlim_t limit = (rlim_t)got.descriptors[2] + 3;
    CHECK_EQUAL(setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit, limit}), 0);
    got = take(pair.server, 0);
    CHECK(got.count == 2 && got.flags == MSG_CTRUNC);
}

TEST(bad_ancillary_data_sends_nothing)
{
    struct pair pair = local_pair(SOCK_STREAM);
    int many[MOST_PASSED_FILES + 1] = {0};
    CHECK_FAILS(send_with(pair.client, "x", SCM_RIGHTS, many, sizeof many), EINVAL);
    CHECK_FAILS(send_with(pair.client, "x", SCM_RIGHTS, (int[]){0, 999}, 2 * sizeof(int)), EBADF);
    CHECK_FAILS(send_with(pair.client, "x", 99, many, sizeof(int)), EINVAL);
    CHECK_FAILS(send_with(pair.client, "x", SCM_CREDENTIALS, many, sizeof(int)), EINVAL);
    union control control = {.header = {.cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS}};
    struct msghdr message = {.msg_iov = &(struct iovec){"x", 1},
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = CMSG_SPACE(sizeof(int))};
    CHECK_FAILS(sendmsg(pair.client, &message, 0), EINVAL);
    control.header.cmsg_len = CMSG_SPACE(sizeof(int)) + 1;
    CHECK_FAILS(sendmsg(pair.client, &message, 0), EINVAL);
    CHECK_EQUAL(bytes_waiting(pair.server), 0);
}

TEST(a_datagram_has_an_address_and_descriptors_at_once)
{
    int server = named_socket(SOCK_DGRAM, "server");
    struct local_address address = address_of("server");
    union control control = {.header = {
                                 .cmsg_len = CMSG_LEN(sizeof(int)),
                                 .cmsg_level = SOL_SOCKET,
                                 .cmsg_type = SCM_RIGHTS,
                             }};
    char text[] = "ab";
    struct iovec pieces[] = {{text, 1}, {text + 1, 1}};
    struct msghdr message = {.msg_name = &address.name,
                             .msg_namelen = address.size,
                             .msg_iov = pieces,
                             .msg_iovlen = 2,
                             .msg_control = &control,
                             .msg_controllen = CMSG_LEN(sizeof(int))};
    memcpy(control.bytes + CMSG_LEN(0), &rendezvous[1], sizeof(int));
    CHECK_EQUAL(sendmsg(named_socket(SOCK_DGRAM, "client"), &message, 0), 2);
    message.msg_namelen = sizeof address.name;
    message.msg_controllen = sizeof control;
    CHECK_EQUAL(recvmsg(server, &message, 0), 2);
    CHECK_STRING(address.name.sun_path, "client");
    CHECK_EQUAL(message.msg_controllen, CMSG_SPACE(sizeof(int)));
    close(rendezvous[1]);
    memcpy(&rendezvous[1], control.bytes + CMSG_LEN(0), sizeof(int));
    post();
    await();
}

/* Linux collects at the next close of a local socket, and in the background. */
static void await_collection(int witness)
{
    do {
        close(local_socket(SOCK_STREAM));
    } while (events_of(witness, POLLIN, 10) == 0);
    hear_only(witness, "");
}

TEST(cycles_that_nobody_can_reach_are_collected)
{
    struct pair pair = local_pair(SOCK_STREAM);
    int witness = pass_witness(pair.client, "witness");
    pass(pair.client, "server", pair.server);
    pass(pair.server, "client", pair.client);
    close(pair.client);
    close(pair.server);
    await_collection(witness);

    int listener = listener_at(SOCK_STREAM, "door", 1);
    int client = client_of(SOCK_STREAM, "door");
    witness = pass_witness(client, "witness");
    pass(client, "listener", listener);
    close(client);
    close(listener);
    await_collection(witness);
}

TEST(a_cycle_that_can_be_reached_is_kept)
{
    struct pair holder = local_pair(SOCK_STREAM);
    struct pair kept = local_pair(SOCK_STREAM);
    struct pair lost = local_pair(SOCK_STREAM);
    pass(kept.client, "itself", kept.server);
    pass(holder.client, "kept", kept.server);
    int witness = pass_witness(lost.client, "witness");
    pass(lost.client, "itself", lost.server);
    pass(lost.client, "kept", kept.server);
    close(kept.server);
    close(lost.server);
    await_collection(witness);
    int again = take_descriptor(take_descriptor(holder.server, "kept"), "itself");
    say(kept.client, "alive");
    hear_only(again, "alive");
}

static void check_credentials(struct ucred actual, pid_t pid, uid_t user, gid_t group)
{
    CHECK_EQUAL(actual.pid, pid);
    CHECK_EQUAL(actual.uid, user);
    CHECK_EQUAL(actual.gid, group);
}

static struct ucred peer_of(int socket)
{
    struct ucred peer;
    CHECK_EQUAL(getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}), 0);
    return peer;
}

static void visit_as_alice(void)
{
    CHECK(setegid(BOB) == 0 && seteuid(ALICE) == 0);
    int client = client_of(SOCK_STREAM, "@riffle-credentials");
    check_credentials(peer_of(client), getppid(), 0, 0);
    say(client, "real");
}

TEST(each_end_knows_who_made_the_other)
{
    check_credentials(peer_of(local_socket(SOCK_STREAM)), 0, (uid_t)-1, (gid_t)-1);
    check_credentials(peer_of(local_pair(SOCK_DGRAM).client), getpid(), 0, 0);
    int listener = listener_at(SOCK_STREAM, "@riffle-credentials", 1);
    set_option(listener, SOL_SOCKET, SO_PASSCRED, 1);
    pid_t visitor = spawn(visit_as_alice);
    CHECK(exits_with(visitor, 0));
    int server = accept(listener, NULL, NULL);
    check_credentials(peer_of(server), visitor, ALICE, BOB);
    check_credentials(take(server, 0).sender, visitor, 0, 0);
}

static ssize_t claim(const char *text, pid_t pid, uid_t user, gid_t group)
{
    const struct ucred claimed = {.pid = pid, .uid = user, .gid = group};
    return send_with(shared.client, text, SCM_CREDENTIALS, &claimed, sizeof claimed);
}

TEST(only_root_may_claim_to_be_another)
{
    shared = local_pair(SOCK_STREAM);
    set_option(shared.server, SOL_SOCKET, SO_PASSCRED, 1);
    CHECK_EQUAL(claim("forged", 1, BOB, BOB), 6);
    CHECK_FAILS(claim("x", INT32_MAX, 0, 0), ESRCH);
    CHECK(setgid(ALICE) == 0 && setreuid(ALICE, BOB) == 0 && seteuid(ALICE) == 0);
    CHECK_FAILS(claim("x", 1, ALICE, ALICE), EPERM);
    CHECK_FAILS(claim("x", getpid(), 0, ALICE), EPERM);
    CHECK_FAILS(claim("x", getpid(), ALICE, 0), EPERM);
    CHECK_EQUAL(claim("saved", getpid(), BOB, ALICE), 5);
    say(shared.client, "own ");
    pass(shared.client, "file", STDIN_FILENO);

    /* No read joins the bytes of two senders. */
    struct delivery got = take(shared.server, 0);
    CHECK_STRING(got.text, "forged");
    check_credentials(got.sender, 1, BOB, BOB);
    check_credentials(take(shared.server, 0).sender, getpid(), BOB, ALICE);
    got = take(shared.server, 0);
    CHECK(strcmp(got.text, "own file") == 0 && got.count == 1);
    check_credentials(got.sender, getpid(), ALICE, ALICE);
}

#ifdef __riffle__
TEST(getpeereid_gives_the_effective_ids)
{
    uid_t user = 0;
    gid_t group = 0;
    CHECK(setegid(BOB) == 0 && seteuid(ALICE) == 0);
    CHECK_EQUAL(getpeereid(local_pair(SOCK_STREAM).client, &user, &group), 0);
    CHECK(user == ALICE && group == BOB);
    CHECK_FAILS(getpeereid(local_socket(SOCK_STREAM), &user, &group), ENOTCONN);
}
#endif
