/*
 * Input is fetched from a driver only while the queue has room, so none is dropped. Whatever may
 * have changed the terminal's readiness ends in `settle`, which moves bytes and tells vfs.
 */
#include "tty.h"

#include <errno.h>
#include <riffle/entropy.h>

#define FETCH_SIZE 256U

/* If not, that driver owes a notification. Most machines have no console driver. */
static bool uart_may_have_input = true;
static bool console_may_have_input = true;
static bool owes_notification = true; /* at first, for an instance that crashed */
static bool must_announce_start = true;
static bool awaits_restore;

/* Bytes from a driver, of which those from `next` on wait for pm to take a signal. */
static struct {
    uint8_t bytes[FETCH_SIZE];
    uint32_t count;
    uint32_t next;
} fetched;

/* Returns false if some must still wait. */
static bool edit_fetched(void)
{
    while (control_can_signal() && fetched.next < fetched.count) {
        editing_receive(fetched.bytes[fetched.next++]);
    }
    output_send();
    return fetched.next == fetched.count;
}

static void fetch_input(endpoint_t driver, bool *may_have_input)
{
    while (edit_fetched() && *may_have_input && input_room() > 0) {
        uint32_t size = input_room() < FETCH_SIZE ? input_room() : FETCH_SIZE;
        struct message message = {.type = CHARACTER_READ,
                                  .buffers = {buffer_out(fetched.bytes, size)}};
        int64_t count = ipc_call(driver, &message);
        *may_have_input = count > 0;
        fetched.count = count > 0 ? (uint32_t)count : 0;
        fetched.next = 0;
    }
}

/* At boot there is no vfs yet, and nothing to restore. */
static void announce_start(void)
{
    int error = ipc_send(ENDPOINT_VFS, &(struct message){.type = TTY_STARTED});
    must_announce_start = error == -EAGAIN;
    awaits_restore = error != -ESRCH;
}

static void settle(void)
{
    output_send();
    if (must_announce_start) {
        announce_start();
    }
    if (!awaits_restore) {
        fetch_input(ENDPOINT_UART, &uart_may_have_input);
        fetch_input(ENDPOINT_CONSOLE, &console_may_have_input);
    }
    if (owes_notification) {
        owes_notification = false;
        ipc_notify(ENDPOINT_VFS);
    }
}

static void notify(endpoint_t sender)
{
    console_may_have_input |= sender == ENDPOINT_CONSOLE;
    uart_may_have_input |= sender == ENDPOINT_UART;
    settle();
}

static int64_t restore(const struct message *request)
{
    control_set_foreground(PAYLOAD_AS(const struct tty_foreground, &request->payload));
    int error = request->buffers[0].size != 0 ? control_restore(request->buffers) : 0;
    awaits_restore = false;
    settle();
    return error;
}

static int64_t read_input(const struct message *request)
{
    int64_t result =
        input_read(PAYLOAD_AS(const struct character_read, &request->payload), request->buffers[0]);
    if (result >= 0 && (uart_may_have_input || console_may_have_input)) {
        settle();
    }
    return result;
}

static int64_t control(const struct message *request)
{
    int64_t result = control_request(PAYLOAD_AS(const struct character_control, &request->payload),
                                     request->buffers[0]);
    if (result != -EAGAIN) {
        settle();
    }
    return result;
}

static int64_t serve(const struct message *request)
{
    if (awaits_restore && (request->type == CHARACTER_CONTROL || request->type == TTY_SAVE)) {
        return -EAGAIN;
    }
    switch (request->type) {
    case CHARACTER_READ:
        return read_input(request);
    case CHARACTER_WRITE:
        return output_write(request->buffers[0]);
    case CHARACTER_POLL:
        owes_notification = true;
        return (input_is_ready() ? CHARACTER_READABLE : 0) |
               (output_has_room() ? CHARACTER_WRITABLE : 0);
    case CHARACTER_CONTROL:
        return control(request);
    case CHARACTER_DRAIN:
        /* This is the shutdown, which a forgotten Ctrl-S must not hold up. */
        output_set_stopped(false);
        return output_drain();
    case TTY_SET_FOREGROUND:
        control_set_foreground(PAYLOAD_AS(const struct tty_foreground, &request->payload));
        return 0;
    case TTY_STOPS_WRITERS:
        return is_local_set(TOSTOP);
    case TTY_SAVE:
        return control_save(request->buffers);
    case TTY_RESTORE:
        return restore(request);
    default:
        return -ENOSYS;
    }
}

static int64_t call(const struct message *request, struct payload *reply)
{
    (void)reply;
    int64_t result = request->sender == ENDPOINT_VFS ? serve(request) : -EPERM;
    owes_notification |= result == -EAGAIN;
    return result;
}

static void warn_if_predictable(void)
{
    static const char warning[] =
        "WARNING: NO GOOD SOURCE OF ENTROPY. Every layout may be predictable, and without\n"
        "a virtio-rng device programs get no random bytes. Use a CPU with RDRAND.\n";
    struct system_info system;

    if (kernel_system_info(&system) == 0 && entropy_was_lacking_at_boot(&system)) {
        for (const char *byte = warning; *byte != '\0'; byte++) {
            output_echo((uint8_t)*byte);
        }
    }
}

static void start(void)
{
    warn_if_predictable();
    settle();
}

const struct component component = {
    .start = start,
    .call = call,
    .notify = notify,
    .timer = settle,
};
