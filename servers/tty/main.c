/*
 * Input is fetched from a driver only while the queue has room, so none is dropped. Whatever may
 * have changed the terminal's readiness ends in `settle`, which moves bytes and tells vfs.
 */
#include "tty.h"

#include <errno.h>

#define FETCH_SIZE 256U

/* If not, that driver owes a notification. Most machines have no console driver. */
static bool uart_may_have_input = true;
static bool console_may_have_input = true;
static bool owes_notification = true; /* at first, for an instance that crashed */

static void fetch_input(endpoint_t driver, bool *may_have_input)
{
    while (*may_have_input && input_room() > 0) {
        uint8_t bytes[FETCH_SIZE] = {0};
        uint32_t size = input_room() < FETCH_SIZE ? input_room() : FETCH_SIZE;
        struct message message = {.type = CHARACTER_READ, .buffers = {buffer_out(bytes, size)}};
        int64_t count = ipc_call(driver, &message);
        *may_have_input = count > 0;
        for (int64_t i = 0; i < count; i++) {
            editing_receive(bytes[i]);
        }
        output_send();
    }
}

static void settle(void)
{
    output_send();
    fetch_input(ENDPOINT_UART, &uart_may_have_input);
    fetch_input(ENDPOINT_CONSOLE, &console_may_have_input);
    if (owes_notification) {
        owes_notification = false;
        ipc_notify(ENDPOINT_VFS);
    }
}

static void notify(endpoint_t sender)
{
    *(sender == ENDPOINT_CONSOLE ? &console_may_have_input : &uart_may_have_input) = true;
    settle();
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

static void start(void)
{
    ipc_send(ENDPOINT_VFS, &(struct message){.type = TTY_STARTED});
    settle();
}

const struct component component = {
    .start = start,
    .call = call,
    .notify = notify,
    .timer = settle,
};
