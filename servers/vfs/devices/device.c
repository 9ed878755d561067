/* A driver never holds a call, so vfs never waits for one: callers wait in its queue instead. */
#include "device.h"

#include "interfaces/protocols/character.h"
#include "servers/vfs/process.h"
#include "servers/vfs/streams/socket.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>

#define DRIVERS       2
#define ATTEMPT_LIMIT 4

static const endpoint_t drivers[DRIVERS] = {ENDPOINT_TTY, ENDPOINT_VIRTIO_CONSOLE};

struct driver_queues {
    struct wait_queue waiters;
    struct wait_queue writing_line; /* readers have none, since each may have its own time limit */
};

static struct driver_queues queues[DRIVERS];

static struct driver_queues *queues_of(endpoint_t driver)
{
    for (size_t i = 0; i < DRIVERS; i++) {
        if (drivers[i] == driver) {
            return &queues[i];
        }
    }
    return NULL;
}

/* If the driver dies meanwhile, the kernel holds the repeated call for its next instance. */
static int64_t call_driver(endpoint_t driver, struct message *message)
{
    const struct payload request = message->payload;
    int64_t result = -EOWNERDEAD;
    for (int attempt = 0; attempt < ATTEMPT_LIMIT && result == -EOWNERDEAD; attempt++) {
        message->payload = request;
        result = ipc_call(driver, message);
    }
    return result == -EOWNERDEAD || result == -ESRCH ? -EIO : result;
}

int64_t device_read(struct file *file, const struct transfer *request, struct buffer bytes)
{
    struct wait *wait = &request->caller->wait;
    if (wait->started_ns == 0) {
        wait->started_ns = kernel_clock();
    }
    struct character_read reader = {.started_ns = wait->started_ns,
                                    .is_nonblocking = (file->flags & O_NONBLOCK) != 0};
    return call_driver(file->driver, MESSAGE_OF(character_read_call(reader, bytes)));
}

int64_t device_write(struct file *file, const struct transfer *request, struct buffer bytes)
{
    (void)request;
    return call_driver(file->driver, MESSAGE_OF(character_write_call(bytes)));
}

unsigned device_poll(struct file *file)
{
    int64_t readiness = call_driver(file->driver, MESSAGE_OF(character_poll_call()));
    if (readiness < 0) {
        return POLLERR;
    }
    return ((readiness & CHARACTER_READABLE) ? POLLIN : 0) |
           ((readiness & CHARACTER_WRITABLE) ? POLLOUT : 0);
}

int64_t device_control(struct file *file, struct caller *, const struct vfs_control *arguments,
                       struct buffer argument)
{
    struct character_control control = {.request = arguments->command, .value = arguments->value};
    return call_driver(file->driver, MESSAGE_OF(character_control_call(control, argument)));
}

static const struct file_operations device_operations = {
    .read = device_read,
    .write = device_write,
    .poll = device_poll,
    .control = device_control,
};

void device_open(struct file *file, endpoint_t driver)
{
    file->operations = &device_operations;
    file->driver = driver;
    file->waiters = &queues_of(driver)->waiters;
    file->writing_line = &queues_of(driver)->writing_line;
}

void device_notified(endpoint_t driver)
{
    struct driver_queues *own = queues_of(driver);
    if (own) {
        wait_wake(&own->waiters);
        wait_wake_first(&own->writing_line);
    }
}

int64_t device_drain_all(struct caller *caller)
{
    if (socket_is_draining(caller)) {
        return REPLY_LATER;
    }
    for (size_t i = 0; i < DRIVERS; i++) {
        if (call_driver(drivers[i], MESSAGE_OF(character_drain_call())) == -EAGAIN) {
            return wait_on(caller, &queues[i].waiters);
        }
    }
    return 0;
}
