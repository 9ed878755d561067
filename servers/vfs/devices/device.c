/* A driver never holds a call, so vfs never waits for one: callers wait in its queue instead. */
#include "device.h"

#include "interfaces/protocols/character.h"
#include "servers/vfs/cut_off.h"
#include "servers/vfs/process.h"
#include "servers/vfs/streams/socket.h"
#include "terminal.h"

#include <errno.h>
#include <poll.h>

#define ATTEMPT_LIMIT 4
#define HOST_DRIVER   ENDPOINT_VIRTIO_CONSOLE

static struct wait_queue host_waiters;
static struct wait_queue host_writing_line;

/* If the driver dies meanwhile, the kernel holds the repeated call for its next instance. */
int64_t device_call(endpoint_t driver, struct message *message)
{
    bool is_tidying = driver == ENDPOINT_TTY &&
                      (message->type == TTY_CLOSE || message->type == TTY_SET_FOREGROUND);
    if (cut_off_check(driver) != 0 && !is_tidying) {
        return -EIO;
    }
    const struct payload request = message->payload;
    int64_t result = -EOWNERDEAD;
    for (int attempt = 0; attempt < ATTEMPT_LIMIT && result == -EOWNERDEAD; attempt++) {
        message->payload = request;
        result = ipc_call(driver, message);
    }
    return result == -EOWNERDEAD || result == -ESRCH ? -EIO : result;
}

static int64_t host_read(struct file *, const struct transfer *, struct buffer bytes)
{
    return device_call(HOST_DRIVER, MESSAGE_OF(character_read_call(bytes)));
}

static int64_t host_write(struct file *, const struct transfer *, struct buffer bytes)
{
    return device_call(HOST_DRIVER, MESSAGE_OF(character_write_call(bytes)));
}

static unsigned host_poll(struct file *)
{
    int64_t readiness = device_call(HOST_DRIVER, MESSAGE_OF(character_poll_call()));
    if (readiness < 0) {
        return POLLERR;
    }
    return ((readiness & CHARACTER_READABLE) ? POLLIN : 0) |
           ((readiness & CHARACTER_WRITABLE) ? POLLOUT : 0);
}

static const struct file_operations host_operations = {
    .read = host_read,
    .write = host_write,
    .poll = host_poll,
};

void device_open_host(struct file *file)
{
    file->operations = &host_operations;
    file->waiters = &host_waiters;
    file->writing_line = &host_writing_line;
    /* If this fails, so does each read and write. */
    ask_character_open(HOST_DRIVER);
}

void device_notified(endpoint_t driver)
{
    if (driver == ENDPOINT_TTY) {
        terminal_wake(terminal_console(), TTY_SLAVE);
    } else if (driver == HOST_DRIVER) {
        wait_wake(&host_waiters);
        wait_wake_first(&host_writing_line);
    }
}

int64_t device_drain_all(struct caller *caller)
{
    if (socket_is_draining(caller)) {
        return REPLY_LATER;
    }
    if (device_call(ENDPOINT_TTY, MESSAGE_OF(tty_drain_call())) == -EAGAIN) {
        return wait_on(caller, &terminal_console()->sides[TTY_SLAVE].waiters);
    }
    if (device_call(HOST_DRIVER, MESSAGE_OF(character_drain_call())) == -EAGAIN) {
        return wait_on(caller, &host_waiters);
    }
    return 0;
}
