/*
 * Input is fetched from a driver only while the queue has room, so none is dropped. Whatever may
 * have changed the terminal's readiness ends in `settle`, which moves bytes and tells vfs.
 */
#include "interfaces/protocols/vfs.h"
#include "tty.h"

#include <errno.h>
#include <riffle/entropy.h>

enum {
    ENDPOINT_CLIENT = ENDPOINT_VFS
};

DECLARE_HANDLERS(CHARACTER, const struct message *);
DEFINE_DISPATCH(CHARACTER, character);
DECLARE_HANDLERS(TTY, const struct message *);
DEFINE_DISPATCH(TTY, tty);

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
        int64_t count =
            ask_character_read(driver, (struct character_read){0}, buffer_out(fetched.bytes, size));
        *may_have_input = count > 0;
        fetched.count = count > 0 ? (uint32_t)count : 0;
        fetched.next = 0;
    }
}

/* At boot there is no vfs yet, and nothing to restore. */
static void announce_start(void)
{
    int error = ipc_send(ENDPOINT_VFS, MESSAGE_OF(vfs_terminal_started_call()));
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

int64_t serve_character_open(const struct message *)
{
    return 0;
}

int64_t serve_character_read(const struct message *, const struct character_read *reader,
                             struct buffer bytes)
{
    int64_t result = input_read(reader, bytes);
    if (result >= 0 && (uart_may_have_input || console_may_have_input)) {
        settle();
    }
    return result;
}

int64_t serve_character_write(const struct message *, struct buffer bytes)
{
    return output_write(bytes);
}

int64_t serve_character_poll(const struct message *)
{
    owes_notification = true;
    return (input_is_ready() ? CHARACTER_READABLE : 0) |
           (output_has_room() ? CHARACTER_WRITABLE : 0);
}

int64_t serve_character_control(const struct message *, const struct character_control *control,
                                struct buffer argument)
{
    int64_t result = awaits_restore ? -EAGAIN : control_request(control, argument);
    if (result != -EAGAIN) {
        settle();
    }
    return result;
}

int64_t serve_character_drain(const struct message *)
{
    /* This is the shutdown, which a forgotten Ctrl-S must not hold up. */
    output_set_stopped(false);
    return output_drain();
}

int64_t serve_tty_set_foreground(const struct message *, const struct tty_foreground *foreground)
{
    control_set_foreground(foreground);
    return 0;
}

int64_t serve_tty_stops_writers(const struct message *)
{
    return is_local_set(TOSTOP);
}

int64_t serve_tty_save(const struct message *, struct buffer settings, struct buffer window)
{
    return awaits_restore ? -EAGAIN : control_save((struct buffer[]){settings, window});
}

int64_t serve_tty_restore(const struct message *, const struct tty_foreground *foreground,
                          struct buffer settings, struct buffer window)
{
    control_set_foreground(foreground);
    int error = settings.size != 0 ? control_restore((struct buffer[]){settings, window}) : 0;
    awaits_restore = false;
    settle();
    return error;
}

static int64_t call(const struct message *request, struct payload *reply)
{
    int64_t result = request->type < CHARACTER_REQUEST_END
                         ? character_dispatch(request, request, reply)
                         : tty_dispatch(request, request, reply);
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
