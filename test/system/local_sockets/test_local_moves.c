/* Local sockets in every state, with bytes, descriptors and callers in flight, while vfs moves. */
#include "local.h"

#define LONG_BYTES 600000

static struct pair quiet;
static struct pair flooded;
static int deserted;

static void await_a_descriptor(void)
{
    post();
    hear_only(take_descriptor(quiet.server, "late"), "inside");
}

static void write_long(void)
{
    static unsigned char bytes[LONG_BYTES];
    fill_pattern(bytes, sizeof bytes, 0);
    post();
    CHECK_EQUAL(write(flooded.client, bytes, sizeof bytes), sizeof bytes);
}

static void connect_to_a_full_listener(void)
{
    post();
    say(client_of(SOCK_SEQPACKET, "@moves"), "waited");
}

static void accept_one(void)
{
    post();
    hear_only(accept(deserted, NULL, NULL), "at last");
}

TEST(everything_in_flight_survives_verified_moves)
{
    quiet = local_pair(SOCK_STREAM);
    flooded = local_pair(SOCK_STREAM);
    deserted = listener_at(SOCK_STREAM, "deserted", 1);
    int listener = listener_at(SOCK_SEQPACKET, "@moves", 0);
    int witness = pass_witness(client_of(SOCK_SEQPACKET, "@moves"), "early");
    void (*const waits[])(void) = {await_a_descriptor, write_long, connect_to_a_full_listener,
                                   accept_one};
    pid_t waiters[sizeof waits / sizeof waits[0]];
    for (size_t i = 0; i < sizeof waits / sizeof waits[0]; i++) {
        waiters[i] = spawn(waits[i]);
        await();
    }
    struct pair nested = local_pair(SOCK_DGRAM);
    struct pair holder = local_pair(SOCK_STREAM);
    say(nested.client, "inside");
    pass(nested.client, "cycle", nested.server);
    pass(holder.client, "nested", nested.server);
    close(nested.server);
    close(holder.client);
    int log = named_socket(SOCK_DGRAM, "log");
    set_option(log, SOL_SOCKET, SO_PASSCRED, 1);
    say(client_of(SOCK_DGRAM, "log"), "line");
    sigset_t signals = block(SIGIO);
    CHECK(fcntl(log, F_SETOWN, getpid()) == 0 && fcntl(log, F_SETFL, O_ASYNC) == 0);
    struct pair full = local_pair(SOCK_STREAM);
    size_t full_size = saturate(full.client);
    CHECK_EQUAL(events_of(full.client, POLLOUT, 0), 0);

    CHECK_EQUAL(system("for i in 1 2 3; do rerand --verify vfs pm || exit; done"), 0);

    pass(quiet.client, "late", take_descriptor(holder.server, "nested"));
    expect_pattern(flooded.server, LONG_BYTES);
    expect_pattern(full.server, full_size);
    say(take_descriptor(accept(listener, NULL, NULL), "early"), "through");
    hear_only(witness, "through");
    hear_only(accept(listener, NULL, NULL), "waited");
    say(client_of(SOCK_STREAM, "deserted"), "at last");
    CHECK_EQUAL(take(log, 0).sender.pid, getpid());
    CHECK_EQUAL(send_to_name(local_socket(SOCK_DGRAM), "more", "log"), 4);
    CHECK_EQUAL(sigwaitinfo(&signals, NULL), SIGIO);
    for (size_t i = 0; i < sizeof waits / sizeof waits[0]; i++) {
        CHECK(exits_with(waiters[i], 0));
    }
}
