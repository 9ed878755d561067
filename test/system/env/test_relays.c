/* Relayed files, with the test itself at the hub. Linux has nothing like them. */
#include "interfaces/protocols/relay.h"
#include "interfaces/protocols/vfs.h"
#include "test/system/files/files.h"

#include <sys/mman.h>

#define OWNER 7

static int hub;
static struct {
    struct relay_record record;
    char bytes[RELAY_BYTES];
} message;

static int try_relay(uint32_t number, mode_t mode)
{
    struct vfs_relay wanted = {
        .descriptor = hub, .owner = OWNER, .number = number, .flags = O_RDWR, .mode = mode};
    return (int)ask_vfs_relay_open(ENDPOINT_VFS, wanted);
}

static int first_relay(mode_t mode)
{
    hub = (int)ask_vfs_relay_hub(ENDPOINT_VFS, (struct vfs_relay_hub){.flags = 0});
    int file = try_relay(0, mode);
    CHECK(hub >= 0 && file >= 0);
    return file;
}

static struct relay_record expect(enum relay_kind kind)
{
    CHECK(read(hub, &message, sizeof message) >= (ssize_t)sizeof message.record);
    CHECK_EQUAL(message.record.kind, kind);
    return message.record;
}

static int answer(struct relay_record call, int64_t value, const char *bytes)
{
    message.record = call;
    message.record.kind = RELAY_ANSWER;
    message.record.value = value;
    size_t size = (size_t)(stpcpy(message.bytes, bytes) - message.bytes);
    return write(hub, &message, sizeof message.record + size) < 0 ? -1 : 0;
}

static void on_signal(int number)
{
    (void)number;
}

TEST(only_root_makes_them_and_only_sound_ones)
{
    int file = first_relay(S_IFREG);
    CHECK_EQUAL(try_relay(0, S_IFREG), -EEXIST);
    CHECK_EQUAL(try_relay(1, S_IFDIR), -EINVAL);
    struct vfs_map wanted = {.descriptor = file, .flags = PROT_READ | VFS_MAP_PRIVATE};
    CHECK_EQUAL(ask_vfs_map(ENDPOINT_VFS, wanted), -ENODEV);
    CHECK_FAILS(fchmod(file, 0600), EPERM);
    CHECK_FAILS(read(hub, &message, sizeof message.record), EINVAL);
    IN_CHILD {
        become(ALICE);
        CHECK_EQUAL(try_relay(1, S_IFREG), -EPERM);
        CHECK_EQUAL(ask_vfs_relay_hub(ENDPOINT_VFS, (struct vfs_relay_hub){.flags = 0}), -EPERM);
    }
    hub = file;
    CHECK_EQUAL(try_relay(1, S_IFREG), -EBADF);
}

TEST(an_answer_must_fit_its_call)
{
    int file = first_relay(S_IFIFO);
    pid_t child;
    IN_BACKGROUND (child) {
        CHECK_STRING(take(file, 2), "ab");
    }
    struct relay_record call = expect(RELAY_READ);
    CHECK_FAILS(answer(call, 3, "abc"), EINVAL);
    CHECK_FAILS(answer(call, 2, "a"), EINVAL);
    CHECK_FAILS(answer((struct relay_record){.owner = OWNER, .lane = RELAY_LANES}, 0, ""), EINVAL);
    CHECK_EQUAL(answer(call, 2, "ab"), 0);
    CHECK_FAILS(answer(call, 2, "ab"), EINVAL);
    finish(child);
    close(file);
    expect(RELAY_CLOSED);
}

TEST(a_cancelled_call_keeps_an_answer_that_was_on_its_way)
{
    int file = first_relay(S_IFIFO);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal}, NULL);
    pid_t child;
    IN_BACKGROUND (child) {
        CHECK_STRING(take(file, 2), "ab");
        CHECK_FAILS(read(file, message.bytes, 1), EINTR);
    }
    for (int round = 0; round < 2; round++) {
        struct relay_record call = expect(RELAY_READ);
        kill(child, SIGUSR1);
        expect(RELAY_CANCEL);
        CHECK_EQUAL(round ? answer(call, relay_error_code(EINTR), "") : answer(call, 2, "ab"), 0);
    }
    finish(child);
}

TEST(the_answer_for_a_dead_caller_goes_to_no_other)
{
    int file = first_relay(S_IFIFO);
    pid_t child;
    IN_BACKGROUND (child) {
        take(file, 2);
    }
    struct relay_record call = expect(RELAY_READ);
    kill(child, SIGKILL);
    wait_status(child);
    IN_BACKGROUND (child) {
        CHECK_STRING(take(file, 2), "cd");
    }
    expect(RELAY_CANCEL);
    CHECK_EQUAL(answer(call, 2, "ab"), 0);
    CHECK_EQUAL(answer(expect(RELAY_READ), 2, "cd"), 0);
    finish(child);
}

TEST(calls_in_flight_move_and_fail_when_the_hub_goes)
{
    int file = first_relay(S_IFIFO);
    pid_t reader;
    pid_t writer;
    IN_BACKGROUND (reader) {
        close(hub);
        CHECK_FAILS(read(file, message.bytes, 1), EIO);
    }
    expect(RELAY_READ);
    IN_BACKGROUND (writer) {
        close(hub);
        put(file, "abc");
    }
    CHECK_EQUAL(poll(&(struct pollfd){.fd = hub, .events = POLLIN}, 1, -1), 1);
    CHECK_EQUAL(system("rerand --verify vfs && rerand --verify vfs"), 0);
    struct relay_record call = expect(RELAY_WRITE);
    CHECK_STRING(message.bytes, "abc");
    CHECK_EQUAL(answer(call, 3, ""), 0);
    finish(writer);
    close(hub);
    finish(reader);
    CHECK_FAILS(write(file, "x", 1), EIO);
    CHECK_EQUAL(system("rerand --verify vfs"), 0);
}
