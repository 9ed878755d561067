/* Serves vfs's requests, each of which names a terminal and one of its sides. */
#include "tty.h"

#include <errno.h>
#include <poll.h>

DECLARE_HANDLERS(TTY, const struct message *);
DEFINE_DISPATCH(TTY, tty);

static struct terminal *find_known(uint32_t number)
{
    return number == TTY_CONSOLE && console_awaits_modes() ? NULL : table_find(number);
}

static bool is_master(struct tty_end end)
{
    return end.side == TTY_MASTER && end.terminal != TTY_CONSOLE;
}

/* Fills in the reply, and returns `result`. */
static int64_t conclude(const struct terminal *terminal, int64_t result, struct tty_status *status)
{
    status->events[TTY_SLAVE] =
        (input_is_ready(terminal) ? POLLIN : 0) | (output_has_room(terminal) ? POLLOUT : 0);
    status->events[TTY_MASTER] = master_events(terminal);
    if (is_console(terminal) && result == -EAGAIN) {
        console_promise_notification();
    }
    return result;
}

int64_t serve_tty_set_foreground(const struct message *, const struct tty_users *users,
                                 struct tty_status *status)
{
    struct terminal *terminal = find_known(users->terminal);
    if (!terminal) {
        return TTY_UNKNOWN;
    }
    terminal->session = users->session;
    terminal->foreground = users->process_group;
    return conclude(terminal, 0, status);
}

int64_t serve_tty_open(const struct message *, const struct tty_users *users,
                       struct tty_status *status, struct buffer modes)
{
    struct terminal *terminal = find_known(users->terminal);
    if (terminal || users->terminal > TTY_CONSOLE) {
        return terminal ? conclude(terminal, 0, status) : -EINVAL;
    }
    terminal = users->terminal == TTY_CONSOLE ? table_find(TTY_CONSOLE)
                                              : table_add(users->terminal, users->payer);
    if (!terminal) {
        return -ENOMEM;
    }
    terminal->session = users->session;
    terminal->foreground = users->process_group;
    int error =
        modes.size > 0 ? buffer_read(modes, 0, &terminal->modes, sizeof terminal->modes) : 0;
    if (is_console(terminal)) {
        console_resume();
    }
    return conclude(terminal, error, status);
}

int64_t serve_tty_close(const struct message *, const struct tty_end *end)
{
    struct terminal *terminal = is_master(*end) ? table_find(end->terminal) : NULL;
    if (!terminal) {
        return TTY_UNKNOWN;
    }
    table_remove(terminal);
    return 0;
}

int64_t serve_tty_read(const struct message *, const struct tty_read *reader,
                       struct tty_status *status, struct buffer bytes)
{
    struct terminal *terminal = find_known(reader->end.terminal);
    if (!terminal) {
        return TTY_UNKNOWN;
    }
    int64_t result = is_master(reader->end)
                         ? master_read(terminal, bytes)
                         : input_read(terminal, reader, bytes, &status->deadline_ns);
    if (is_console(terminal) && result >= 0) {
        console_settle_after_read();
    }
    return conclude(terminal, result, status);
}

int64_t serve_tty_write(const struct message *, const struct tty_end *end,
                        struct tty_status *status, struct buffer bytes)
{
    struct terminal *terminal = find_known(end->terminal);
    if (!terminal) {
        return TTY_UNKNOWN;
    }
    return conclude(terminal, (is_master(*end) ? master_write : output_write)(terminal, bytes),
                    status);
}

int64_t serve_tty_poll(const struct message *, const struct tty_end *end, struct tty_status *status)
{
    const struct terminal *terminal = find_known(end->terminal);
    if (!terminal) {
        return TTY_UNKNOWN;
    }
    if (is_console(terminal)) {
        console_promise_notification();
    }
    return conclude(terminal, 0, status);
}

int64_t serve_tty_control(const struct message *, const struct tty_control *control,
                          struct tty_status *status, struct buffer argument, struct buffer modes)
{
    struct terminal *terminal = find_known(control->end.terminal);
    if (!terminal) {
        return TTY_UNKNOWN;
    }
    int64_t result =
        (is_master(control->end) ? master_control : control_request)(terminal, control, argument);
    if (result == 0 && modes.size > 0) {
        result = buffer_write(modes, 0, &terminal->modes, sizeof terminal->modes);
    }
    if (!is_console(terminal)) {
        output_send(terminal);
    } else if (result != -EAGAIN) {
        console_settle();
    }
    return conclude(terminal, result, status);
}

int64_t serve_tty_drain(const struct message *)
{
    struct terminal *console = table_find(TTY_CONSOLE);
    /* This is the shutdown, which a forgotten Ctrl-S must not hold up. */
    output_set_stopped(console, false);
    console_promise_notification();
    return output_drain(console);
}

static int64_t call(const struct message *request, struct payload *reply)
{
    return tty_dispatch(request, request, reply);
}

const struct component component = {
    .start = console_start,
    .call = call,
    .notify = console_notified,
};
